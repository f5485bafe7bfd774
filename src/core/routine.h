/* The Routine core, which every routine runs through:
 *
 *   routine r;
 *   routine_begin(&r, "axpy", x.type, queue, wait_count, wait_list, done);
 *   routine_writes_vector(&r, ...);     outputs first: the first one sets the batch
 *   routine_reads_vector(&r, ...);
 *   while (routine_attempt(&r))
 *     ROUTINE_LAUNCH(&r, ...);          any number of launches, which run one after another
 *   return routine_end(&r);
 *
 * The first error sticks and later core calls do nothing. The loop's body runs only with valid operands and an output
 * that is not empty.
 *
 * The body only plans: it builds programs, reserves scratch and records launches. They are enqueued together when it
 * ends, so every program exists and the scratch is in place before an output is written. If the plan fails before then,
 * because of an optional feature, scratch or the limits of a built kernel, the body runs again with less. So it must
 * not alter its inputs. It may also run once more in a call that has programs to build, to find out which they are.
 * A long call that repeats an earlier one knows all that beforehand, and enqueues its launches as they are recorded.
 *
 * routine.c has the life cycle, operand.c and items.c the checks, and launch.c, side.c, repeat.c and
 * submit.c the launches. */
#pragma once
#include "argument.h"
#include "footprint.h"
#include "kernel_sources.h"
#include "runtime/scratch.h"
#include "runtime/target.h"
#include "runtime/type.h"
#include "status.h"
#include "view.h"

/* The structure that a routine wants of a matrix. */
typedef enum {
  WANT_DENSE = 0,
  WANT_TRIANGLE = VIEW_TRIANGLE,                        /* either triangle */
  WANT_TRIANGULAR = VIEW_TRIANGLE | KILN_UNIT_DIAGONAL, /* either triangle, with or without a unit diagonal */
  WANT_BAND = KILN_BAND,
  WANT_PACKED = KILN_PACKED,
} wanted_structure;

/* A checked operand, kept to find overlaps. */
typedef struct {
  kiln_operand name;
  bool written, read;
  bool write_only; /* the buffer */
  kiln_matrix view;
  extent reach;
  int64_t capacity;  /* of the buffer, in elements */
  cl_mem allocation; /* the buffer, or the one that it is a sub-buffer of */
  int64_t origin;    /* the buffer's first byte within the allocation */
} operand;

/* An operand's sizes as the caller gave them, kept for the message if they do not fit. */
typedef struct {
  kiln_operand name;
  bool is_vector;
  int64_t rows, columns, batch_counts[2];
} given_shape;

typedef struct {
  kernel_object *kernel; /* borrowed from the program, by this launch or an earlier one */
  bool is_borrower;
  cached_program *program;
  size_t global_size, group_size;
  size_t part_size;            /* the work-items that are enqueued at a time */
  size_t first_word, end_word; /* of its arguments, among the routine's */
  bool touches_output;
  bool is_aside, joins; /* it runs on the side queue; it waits for all that does */
  feature relies_on;
} launch;

typedef struct {
  cl_mem buffer, image;
  int texel_bytes;
} buffer_image;

typedef struct {
  const void *data; /* null unless this pass has it written to scratch */
  size_t bytes, scratch_offset;
  cl_mem buffer; /* of its own, for the passes that do not */
} upload;

/* The launches that a pass has put aside. */
typedef struct {
  int units;                   /* the compute units that they have until they are joined, or 0 */
  bool is_expected;            /* the pass leaves room for their scratch */
  bool is_recording;           /* launches go aside now */
  bool must_join;              /* the next launch waits for them */
  int64_t scratch_used_before; /* by the other launches, while these are recorded */
} side_plan;

/* How far a pass's launches have been enqueued. */
typedef struct {
  bool has_begun;
  bool is_forked; /* the caller's queue has yet to wait for the side queue */
  scratch_needs needs;
  scratch_block *scratch, *side; /* borrowed, or null */
  cl_command_queue side_queue;
  size_t sent;
} submission;

enum { MAX_IMAGES = 2, MAX_OPERANDS = 11, INLINE_LAUNCHES = 4, INLINE_WORDS = 256 };

typedef struct {
  /* For routines to read. */
  const char *name;
  kiln_type type;        /* of the inputs */
  kiln_type output_type; /* of the first output */
  const device *device;  /* after a kernel has proved too large, a copy with lower limits */
  int64_t batches;       /* inner count * outer count */

  /* For routines to set. */
  bool elementwise;      /* before the checks: an output may be the very same view as another operand */
  bool listed;           /* before the checks: routine_check_items() will say where the views lie */
  bool takes_i8;         /* before the checks: the routine's type may be I8 */
  bool plans_from_views; /* before the loop: nothing but the checked views, less their buffers, steers the plan */

  /* The core's own. */
  queue_facts queue;
  target *target;
  cl_uint wait_count; /* with wait_list, what the next command waits for */
  const cl_event *wait_list;
  cl_event last_event, *done;
  int64_t batch_counts[2];
  bool has_output, has_work, planning, output_touched, has_fallen_back;
  bool compiles_only; /* the output is in kiln_placeholder() */
  unsigned features;
  feature failed_feature;
  int failed_group_limit;      /* the limit of a kernel that this pass planned larger groups for, or 0 */
  bool spills;                 /* a kernel of this pass passed its spill_limit */
  bool is_misaligned;          /* an operand is in host memory that does not start on a multiple of 16 bytes */
  bool lists_missing_programs; /* this pass builds none, so that they can be built side by side before the next */
  device *own_device;          /* the copy that `device` points to, once that has had to change */
  side_plan side;
  submission submission;
  int64_t scratch_budget, scratch_used;
  scratch_needs scratch_peak;
  bool scratch_failed;
  upload upload;
  int image_count, operand_count, shape_count;
  size_t launch_count, launch_capacity, word_count, word_capacity;
  launch *launches;
  uint64_t *words; /* the launches' arguments; see launch.h */
  /* The large members come last, and are not cleared. */
  launch inline_launches[INLINE_LAUNCHES];
  uint64_t inline_words[INLINE_WORDS];
  operand operands[MAX_OPERANDS];
  given_shape shapes[MAX_OPERANDS];
  buffer_image images[MAX_IMAGES];
  missing_programs missing;
  failure failure;
} routine;

/* ---- Life cycle ---- */

void routine_begin(routine *r, const char *name, kiln_type type, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *done);

/* Enqueues the launches that the last pass of the loop recorded, and says whether to make a pass. */
bool routine_attempt(routine *r);

/* Gives the caller one event that covers all the work, and the status. A failed call leaves *done alone. */
kiln_status routine_end(routine *r);

static inline bool routine_ok(const routine *r) { return r->failure.status == KILN_SUCCESS; }

/* Fails the call, unless it has failed already. The text follows the operand's name. */
void routine_fail(routine *r, kiln_reason reason, kiln_operand name, const char *format, ...) PRINTF_LIKE(4, 5);

/* Zeroed host memory for the caller to free. Fails the call and returns null if there is none. */
void *routine_allocate(routine *r, int64_t count, size_t size);

void routine_fail_in_driver(routine *r, cl_int error, const char *opencl_call);

/* Fails the call if an OpenCL call did, and returns whether that one succeeded. */
static inline bool routine_check(routine *r, cl_int error, const char *opencl_call) {
  if (error != CL_SUCCESS)
    routine_fail_in_driver(r, error, opencl_call);
  return error == CL_SUCCESS;
}

/* ---- Operands ----
 * Each is checked against the type and sizes that the routine expects, against its buffer and against the operands
 * before it. It is then normalised in place: an input takes the call's batch counts, with a stride of 0 where it is
 * broadcast; a batch dimension of 1 has a stride of 0; and a real view loses its conjugate flag. The type may be a
 * type_choice. Call these even after a failure, so that a message about sizes can give every shape. */

void routine_reads_matrix(routine *r, kiln_operand name, kiln_matrix *a, kiln_type type, int64_t rows, int64_t columns,
                          unsigned wanted);
void routine_writes_matrix(routine *r, kiln_operand name, kiln_matrix *a, kiln_type type, int64_t rows, int64_t columns,
                           unsigned wanted);
void routine_reads_vector(routine *r, kiln_operand name, kiln_vector *x, kiln_type type, int64_t length);
void routine_writes_vector(routine *r, kiln_operand name, kiln_vector *x, kiln_type type, int64_t length);
void routine_reads_scalar(routine *r, kiln_operand name, kiln_scalar *s);
void routine_reads_real_scalar(routine *r, kiln_operand name, kiln_scalar *s);

/* Says that a checked output is not read, so that it may be in a write-only buffer. A host beta of 0 implies it. */
void routine_overwrites(routine *r, kiln_operand name);

/* Refuses complex types, in the name of this operand. */
void routine_needs_real(routine *r, kiln_operand name);

/* An item is a struct of 64-bit offsets and then complex scalars of two doubles, of at most this many bytes. */
enum { MOST_ITEM_BYTES = 64 };

/* Where in an item an int64_t moves an operand. */
typedef struct {
  kiln_operand name;
  size_t field;
} listed_offset;

/* The first offset is the output's. */
typedef struct {
  size_t size;
  const listed_offset *offsets;
  size_t offset_count;
} item_form;

/* Completes the checks of a listed routine, whose views each item moves. Returns whether there is work, and the items
 * are a strided batch: evenly spaced, with equal scalars. Such a batch needs no upload. */
bool routine_check_items(routine *r, const item_form *form, int64_t count, const void *items);

/* A copy of checked items with each scalar as a host_number, for the caller to free. Null if there is no work. */
void *routine_convert_items(routine *r, const item_form *form, int64_t count, const void *items);

/* ---- Launches ---- */

/* Whether this pass may use an optional path. */
static inline bool routine_can(const routine *r, feature f) { return (r->features & f) != 0; }

/* Starts a program under the routine's name, for its input and output types. The variant may be null. */
static inline program routine_program(const routine *r, const char *source, const char *variant) {
  return make_program(source, r->name, variant, r->type, r->output_type);
}

/* A launch has one dimension. */
typedef struct {
  int64_t groups;
  int group_size;
} grid;

/* Records a launch. If the program's estimate of its seconds is too long for the device, the groups run in several
 * launches. A kernel with an estimate must therefore not call get_num_groups() or get_global_size() on a GPU. */
void routine_launch(routine *r, const program *p, grid size, const argument *arguments, size_t count);

#define ROUTINE_LAUNCH(r, program, size, ...)                                                                          \
  routine_launch(r, program, size, (argument[]){__VA_ARGS__}, COUNT_OF(((argument[]){__VA_ARGS__})))

/* ---- Launches side by side ----
 * Launches that are put aside start after all that were recorded before them, and run beside those that follow, until
 * routine_join() or the end of the pass. Meanwhile each of the two parts plans for its share of the compute units. They
 * have separate scratch buffers, so a view into scratch must not pass from one to the other. */

/* Says that this pass means to put launches aside, and returns whether it may. It then has less scratch. */
bool routine_expect_forks(routine *r);

/* Whether launches can be put aside now. Only one run of them is under way at a time. */
static inline bool routine_can_fork(const routine *r) { return r->side.is_expected && !r->side.units; }

/* Puts the launches of the next statement aside, with this many compute units. It must not break or return. */
#define ASIDE(r, units) for (routine_fork(r, units); (r)->side.is_recording; routine_resume(r))
void routine_fork(routine *r, int units);
void routine_resume(routine *r);

/* Makes later launches wait for those that are aside, if any are. */
void routine_join(routine *r);

/* ---- Scratch, images and uploads ---- */

/* Stands for the call's scratch buffer, which is borrowed once the plan shows its size. As buffer_arg(SCRATCH), it
 * gives a kernel the counters of scratch.h. */
extern struct _cl_mem *const SCRATCH;

/* The bytes that can still be reserved. A routine must have a way to do without, counters included, when this is 0. */
int64_t routine_scratch_room(const routine *r);

/* Reserves a vector in the scratch buffer, aligned to SCRATCH_ALIGNMENT bytes. The room is a multiple of that. */
enum { SCRATCH_ALIGNMENT = 1024 };
kiln_vector routine_scratch(routine *r, kiln_type type, int64_t length);

/* What the next statement reserves is free for later launches once it ends. It must not break or return. */
#define WITH_TEMPORARY_SCRATCH(r)                                                                                      \
  for (int64_t used_before = (r)->scratch_used; used_before >= 0; (r)->scratch_used = used_before, used_before = -1)

/* An image over the whole of an input's buffer, with texels of 8 or 16 bytes, for kernels/common/images.h. It is null,
 * and the buffer must be read directly, if images are off, the call writes to the buffer, or the device will not have
 * it. A program that reads through images relies on FEATURE_IMAGES. */
cl_mem routine_image(routine *r, cl_mem buffer, int texel_bytes);

/* Where kernels find host data. The offset is in bytes, and a multiple of SCRATCH_ALIGNMENT. */
typedef struct {
  cl_mem buffer;
  int64_t offset;
} uploaded;

/* Has host data copied to the device ahead of this pass's launches. The data must last until the loop ends, and be the
 * same in each pass. Once per pass. */
uploaded routine_upload(routine *r, const void *data, size_t bytes);
