/* The host BLAS: Fortran and CBLAS on host pointers.
 *
 * Each entry point (symbols.c) finds the host's own function of the same name, and gives it every call that does not
 * belong on the device. For the rest, offload.c decides, check.c reports bad arguments, tiles.c cuts the work to fit,
 * and transfer.c moves the operands to and from the device that device.c opens. */
#pragma once
#include "compat/call.h"
#include "runtime/settings.h"
#include <stdatomic.h>
#include <stdio.h>

#define LOG(level, format, ...)                                                                                        \
  (current_settings()->log >= (level) ? fprintf(stderr, "kiln: " format "\n", __VA_ARGS__) : 0)

/* Unlike toupper(), the same in every locale. */
static inline int ascii_upper(char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; }

/* One argument, as a field of blas_call and the rule for its value. */
typedef struct {
  enum { ANYTHING, IN_RANGE, INCREMENT, LEADING_DIMENSION } rule;
  int field; /* its offset; for a stride, the operand's */
  int least, most;
} blas_argument;

typedef struct {
  const char *name;
  const blas_argument *arguments;
  int argument_count;
} entry_point;

/* ---- host_blas.c ---- */

/* The host BLAS's function of this name, or null. */
void *find_host_function(const char *name);

/* ---- check.c ---- */

/* Reports the first bad argument to xerbla_ or cblas_xerbla, and returns false if there is one. */
bool check_arguments(const entry_point *entry, const blas_call *call, const blas_work *work);

/* Whether reference BLAS returns at once. */
bool has_nothing_to_do(const blas_call *call, const blas_work *work);

/* ---- offload.c ---- */

/* The lowest level that may go to the device while there is a host BLAS. */
extern int lowest_offloaded_level;

/* Whether the call has been dealt with. If not, the host BLAS must run it, and then host_has_run() is due if `started`
 * was set. Without a host BLAS this never returns false. */
bool offload(const entry_point *entry, const blas_call *call, bool has_host, double *started);
void host_has_run(const entry_point *entry, const blas_call *call, double started);

/* ---- ranks.c ---- */

/* Ranks take turns over the devices with the same platform and name as this one, unless KILN_DEVICE is an index. */
cl_device_id device_for_rank(cl_device_id chosen);

/* ---- device.c: all but lock_device() need the lock ---- */

enum { MOST_COPIERS = 16, STAGE_SIZE = 4 << 20 };

typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_mem arena; /* holds all the operands of a call */
  int64_t arena_size, tile_size;
  char *stages; /* pinned host memory: STAGE_SIZE bytes for each copying thread */
  int copiers;
  bool is_rehearsing; /* calls take their usual time, and leave the outputs alone */
} host_device;

/* Opens the device if need be. Null if there is none to use, or if it is busy and the caller would rather not wait. */
host_device *lock_device(bool wait);
void unlock_device(void);
bool reserve_arena(host_device *d, int64_t size);

/* Notes why the device did not do this thread's work, and returns false. */
bool device_fails(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *device_failure(void);

/* ---- transfer.c: the views' buffers are host addresses ---- */

static inline char *host_address(const kiln_matrix *view) {
  return (char *)view->buffer + view->offset * (int64_t)kiln_type_size(view->type);
}

/* The bytes that the work takes on the device. */
int64_t staged_size(const blas_work *work);

/* Runs the work in one piece. */
bool run_staged(host_device *d, const blas_work *work);

/* Calls run(), and if that fails, puts back what it had overwritten. */
bool run_undoably(bool (*run)(host_device *, const blas_work *), host_device *d, const blas_work *work);

/* ---- tiles.c ---- */

/* Runs work of any size. After a failure, the host BLAS can start from the same operands. */
bool run_on_device(host_device *d, const blas_work *work);

/* As that, but a failure may leave part of the output written. */
bool run_tiles(host_device *d, const blas_work *work);

/* The block of a view that lies in half 0 or 1 of its rows, or in ALL of them, and likewise of its columns. */
enum { ALL = 2 };
kiln_matrix part(kiln_matrix a, int row_half, int column_half);

/* ---- reductions.c, packed.c: work that is too large for one piece ---- */

bool run_reduction_in_halves(host_device *d, const blas_work *work);
bool run_unpacked(host_device *d, const blas_work *work);
