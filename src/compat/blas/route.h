/* A route says where the calls of one symbol from one object go. A process can hold several BLAS libraries with the
 * same names, so the host depends on the caller. Routes are never freed, and need no lock. */
#pragma once
#include "frame.h"
#include "symbols.h"
#include <stdatomic.h>

typedef struct route {
  uintptr_t start, end; /* the return addresses that it serves */
  struct route *next;
  void *_Atomic target; /* where entry.S jumps; null sends each call to dispatch() */
  int symbol;
  void *host; /* or null */
  atomic_uint conventions;
  atomic_bool may_lead_back; /* the host may have Kiln as its back end; the first call shows whether it has */
  uint32_t size_positions;   /* see is_small_call() */
} route;

_Static_assert(offsetof(route, start) == ROUTE_START && offsetof(route, end) == ROUTE_END &&
                   offsetof(route, next) == ROUTE_NEXT && offsetof(route, target) == ROUTE_TARGET,
               "entry.S knows a route by these offsets");

/* Finds or makes the route of a call. */
route *route_of(int symbol, const call_frame *frame);

/* Lets the route's later calls jump straight to the host, if nothing else needs to see them. */
void open_route(route *r);

/* Sends all of a routine's calls to dispatch() again. */
void close_routes(blas_routine routine);

/* Runs the call on the host, and returns when it has ended. While it runs, is_inside_host() is true on this thread. */
void run_on_host(route *r, call_frame *frame);
bool is_inside_host(const call_frame *frame);
