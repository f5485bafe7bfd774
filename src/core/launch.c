/* Records a pass's launches, and the scratch that they need. */
#include "launch.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char scratch_stand_in;
struct _cl_mem *const SCRATCH = (cl_mem)&scratch_stand_in;

int64_t routine_scratch_room(const routine *r) {
  int64_t budget = r->side.is_expected ? shared_scratch_budget(r) : r->scratch_budget;
  return max64(budget - r->scratch_used, 0) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
}

static void need_scratch(routine *r, int64_t bytes) {
  int64_t *peak = r->side.is_recording ? &r->scratch_peak.side_bytes : &r->scratch_peak.bytes;
  *peak = max64(*peak, bytes);
}

kiln_vector routine_scratch(routine *r, kiln_type type, int64_t length) {
  kiln_vector reserved = kiln_contiguous(SCRATCH, type, length);
  reserved.offset = r->scratch_used / type_size(type);
  r->scratch_used += round_up(length * type_size(type), SCRATCH_ALIGNMENT);
  need_scratch(r, r->scratch_used);
  return reserved;
}

/* On a CPU a new buffer is cheapest. A GPU gets the data through scratch if it fits, since NVIDIA's driver waits for
 * the queue whenever a buffer is released. */
uploaded routine_upload(routine *r, const void *data, size_t bytes) {
  upload *u = &r->upload;
  if (!r->device->is_cpu && (int64_t)bytes <= routine_scratch_room(r) / 2) {
    *u = (upload){data, bytes, (size_t)r->scratch_used, u->buffer};
    routine_scratch(r, KILN_I32, divide_up((int64_t)bytes, sizeof(int32_t)));
    return (uploaded){SCRATCH, (int64_t)u->scratch_offset};
  }
  if (routine_ok(r) && !u->buffer) {
    cl_int error;
    u->buffer = clCreateBuffer(r->queue.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, (void *)data, &error);
    routine_check(r, error, "clCreateBuffer");
  }
  return (uploaded){u->buffer, 0};
}

/* Moves a list that started in the routine itself to more memory. Returns null if there is none. */
static void *enlarge(routine *r, void *list, const void *inline_list, size_t used_bytes, size_t bytes) {
  bool is_inline = list == inline_list;
  void *larger = is_inline ? malloc(bytes) : realloc(list, bytes);
  if (!larger)
    routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "there is no host memory for %zu bytes of launches", bytes);
  else if (is_inline)
    memcpy(larger, list, used_bytes);
  return larger;
}

static launch *add_launch(routine *r) {
  if (r->launch_count == r->launch_capacity) {
    size_t capacity = 2 * (r->launch_count + 1);
    launch *larger =
        enlarge(r, r->launches, r->inline_launches, r->launch_count * sizeof *larger, capacity * sizeof *larger);
    if (!larger)
      return NULL;
    r->launches = larger;
    r->launch_capacity = capacity;
  }
  return &r->launches[r->launch_count++];
}

static void add_argument(routine *r, const void *value, size_t size) {
  size_t end = r->word_count + words_of_argument(size);
  if (end > r->word_capacity) {
    uint64_t *larger = enlarge(r, r->words, r->inline_words, r->word_count * sizeof *larger, 2 * end * sizeof *larger);
    if (!larger)
      return;
    r->words = larger;
    r->word_capacity = 2 * end;
  }
  r->words[r->word_count] = size;
  memcpy(r->words + r->word_count + 1, value, size ? size : sizeof(cl_mem));
  r->word_count = end;
}

void forget_recorded_launches(routine *r) {
  for (const launch *l = r->launches; l < r->launches + r->launch_count; l++)
    if (l->is_borrower)
      return_kernel(l->program, l->kernel);
  r->launch_count = r->word_count = 0;
}

/* A long call repeats a few programs, and their launches can share a kernel object. */
static kernel_object *recent_kernel(const routine *r, const cached_program *built) {
  enum { RECENT = 64 };
  for (size_t back = 1; back <= r->launch_count && back <= RECENT; back++)
    if (r->launches[r->launch_count - back].program == built)
      return r->launches[r->launch_count - back].kernel;
  return NULL;
}

static bool holds_output(const routine *r, cl_mem buffer) {
  for (int i = 0; i < r->operand_count; i++)
    if (r->operands[i].written && r->operands[i].view.buffer == buffer)
      return true;
  return false;
}

/* Without device factors, a scalar is only its value on the host. */
static int buffers_passed(const argument *a, bool has_factors) {
  return a->is_scalar && !has_factors ? 0 : a->buffer_count;
}

static size_t bytes_passed(const argument *a, bool has_factors) {
  return a->is_scalar && !has_factors ? sizeof a->held.scalar.value : a->size;
}

static void record_arguments(routine *r, launch *l, const argument *arguments, size_t count, bool has_factors) {
  l->first_word = r->word_count;
  for (const argument *a = arguments; a < arguments + count; a++) {
    for (int b = 0; b < buffers_passed(a, has_factors); b++) {
      if (a->buffers[b] == SCRATCH)
        need_scratch(r, SCRATCH_HEADER_BYTES);
      l->touches_output |= a->buffers[b] && holds_output(r, a->buffers[b]);
      add_argument(r, &a->buffers[b], 0);
    }
    if (a->size)
      add_argument(r, a->borrowed ? a->borrowed : &a->held, bytes_passed(a, has_factors));
  }
  l->end_word = r->word_count;
}

static bool is_large(grid size) { return saturating_product(size.groups, size.group_size) >= LARGE_LAUNCH; }

static const launch_shape *describe_launch(launch_shape *shape, grid size, const argument *arguments, size_t count,
                                           bool has_factors) {
  shape->group_size = (size_t)size.group_size;
  shape->is_large = is_large(size);
  shape->argument_count = 0;
  for (const argument *a = arguments; a < arguments + count; a++) {
    for (int b = 0; b < buffers_passed(a, has_factors); b++)
      shape->argument_sizes[shape->argument_count++] = 0;
    if (a->size)
      shape->argument_sizes[shape->argument_count++] = bytes_passed(a, has_factors);
  }
  return shape;
}

/* A kernel's own limits are known only once it is built. */
static void check_limits(routine *r, const program *p, const kernel_object *kernel, int group_size) {
  enum { LEAST_REGISTER_BUDGET = 32 };
  if (group_size > kernel->group_limit) {
    routine_fail(r, KILN_DRIVER_FAILED, KILN_OPERAND_NONE, "%s needs groups of %d, and the driver allows it %d",
                 p->name, group_size, kernel->group_limit);
    r->failed_group_limit = kernel->group_limit;
    r->failed_feature = p->relies_on;
  } else if (p->spill_limit && kernel->spilled_bytes > p->spill_limit &&
             r->device->arch.register_budget > LEAST_REGISTER_BUDGET) {
    routine_fail(r, KILN_OUT_OF_MEMORY, KILN_OPERAND_NONE, "%s spills %d bytes for each work-item", p->name,
                 kernel->spilled_bytes);
    r->spills = true;
  }
}

static int64_t groups_at_a_time(const routine *r, const program *p, grid size) {
  if (p->seconds <= LONGEST_LAUNCH_SECONDS || !r->device->arch.may_drive_display)
    return size.groups;
  return max64((int64_t)((double)size.groups * LONGEST_LAUNCH_SECONDS / p->seconds), 1);
}

static void record_launch(routine *r, const program *p, grid size, const argument *arguments, size_t count,
                          bool has_factors) {
  if (size.groups == 0)
    return;
  /* Kernels number their groups in 32 bits, as GPUs do. A 32-bit host also counts the work-items so. */
  int64_t most_groups = sizeof(size_t) < sizeof(int64_t) ? INT32_MAX / size.group_size : INT32_MAX;
  if (size.groups > most_groups) {
    routine_fail(r, KILN_SIZE_OVERFLOW, KILN_OPERAND_NONE,
                 "the work needs %" PRId64 " work-groups, and a launch has at most %" PRId64, size.groups, most_groups);
    return;
  }
  build_result failed;
  launch_shape room;
  const launch_shape *shape =
      needs_dry_runs(r->device) ? describe_launch(&room, size, arguments, count, has_factors) : NULL;
  missing_programs *missing = r->lists_missing_programs ? &r->missing : NULL;
  cached_program *built = program_cache_get(&r->target->programs, p, shape, missing, &failed);
  if (!built && failed.error == CL_SUCCESS)
    return;
  if (!built) {
    routine_fail(r, reason_for(failed.error), KILN_OPERAND_NONE, "building %s with %s gave OpenCL error %d\n%s",
                 p->name, p->options, failed.error, failed.log ? failed.log : "");
    r->failed_feature = p->relies_on;
    return;
  }
  cl_int error = CL_SUCCESS;
  kernel_object *shared = recent_kernel(r, built), *kernel = shared ? shared : borrow_kernel(built, &error);
  if (!routine_check(r, error, "clCreateKernel")) {
    r->failed_feature = p->relies_on;
    return;
  }
  check_limits(r, p, kernel, size.group_size);
  launch *l = routine_ok(r) && !r->compiles_only ? add_launch(r) : NULL;
  if (!l && !shared)
    return_kernel(built, kernel);
  if (!l)
    return;
  *l = (launch){.kernel = kernel,
                .is_borrower = !shared,
                .program = built,
                .global_size = (size_t)size.groups * (size_t)size.group_size,
                .group_size = (size_t)size.group_size,
                .part_size = (size_t)groups_at_a_time(r, p, size) * (size_t)size.group_size,
                .is_aside = r->side.is_recording,
                .joins = r->side.must_join,
                .relies_on = p->relies_on};
  r->side.must_join = false;
  record_arguments(r, l, arguments, count, has_factors);
  if (r->submission.has_begun)
    submit_earlier_launches(r);
}

static bool any_has_factors(const argument *arguments, size_t count) {
  for (const argument *a = arguments; a < arguments + count; a++)
    if (a->is_scalar && (a->buffers[0] || a->buffers[1]))
      return true;
  return false;
}

/* Each rare case is a variant of the program, so that the usual launch pays nothing for it. PoCL compiles a kernel
 * again for a large launch, so that is a variant too, which gets a dry run of its own. */
void routine_launch(routine *r, const program *p, grid size, const argument *arguments, size_t count) {
  if (!routine_ok(r))
    return;
  bool has_factors = any_has_factors(arguments, count), is_in_parts = groups_at_a_time(r, p, size) < size.groups;
  bool compiles_again = needs_dry_runs(r->device) && is_large(size);
  bool is_rare = has_factors || is_in_parts || r->is_misaligned || compiles_again;
  program variant;
  if (is_rare)
    variant = *p;
  if (has_factors)
    define(&variant, "DEVICE_SCALARS", 1);
  if (is_in_parts)
    define(&variant, "IN_PARTS", 1);
  if (r->is_misaligned)
    define(&variant, "MISALIGNED", 1);
  if (compiles_again)
    define(&variant, "LARGE_LAUNCH", 1);
  record_launch(r, is_rare ? &variant : p, size, arguments, count, has_factors);
}
