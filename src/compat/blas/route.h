/* A route says where the calls of one symbol from one object go. A process can hold several BLAS libraries with the
 * same names, so the host depends on the caller. Routes are never freed, and need no lock. */
#pragma once
#include "arguments.h"
#include <stdatomic.h>

typedef struct route {
  uintptr_t start, end; /* the return addresses that it serves */
  struct route *next;
  void *_Atomic target; /* where entry.S jumps; null sends each call to dispatch() */
  int symbol;
  void *host; /* or null */
  atomic_uint conventions;
  atomic_bool may_lead_back; /* the host may have Kiln as its back end; the first call shows whether it has */
  atomic_bool is_open_to_small_calls;
  size_positions sizes;
} route;

_Static_assert(offsetof(route, start) == ROUTE_START && offsetof(route, end) == ROUTE_END &&
                   offsetof(route, next) == ROUTE_NEXT && offsetof(route, target) == ROUTE_TARGET,
               "entry.S knows a route by these offsets");

/* A list for each symbol, newest first. entry.S reads it too. */
extern route *_Atomic routes[MOST_SYMBOLS];

/* Null if there is none yet. */
static inline route *known_route(int symbol, const void *caller) {
  route *r = routes[symbol];
  while (r && ((uintptr_t)caller < r->start || (uintptr_t)caller >= r->end))
    r = r->next;
  return r;
}

/* Finds or makes the route of a call. */
route *route_of(int symbol, const call_frame *frame);

/* Lets the route's later calls, or its small ones, go straight to the host if nothing else needs to see them. */
typedef enum { ALL_CALLS, SMALL_CALLS } call_class;
void open_route(route *r, call_class calls);

/* Sends all of a routine's calls to dispatch() again. */
void close_routes(blas_routine routine);

/* Runs the call on the host, and returns when it has ended. While it runs, is_inside_host() is true on this thread. */
void run_on_host(route *r, call_frame *frame);
bool is_inside_host(const call_frame *frame);
