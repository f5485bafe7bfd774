#include "shim.h"
#include <stdatomic.h>

static _Thread_local int calls_to_go;
static _Thread_local const char *failed_function;
static atomic_int objects, allocations, waits;
void (*instead_of_building)(const char *options);
cl_program stand_in_program;

void fail_call(int n) {
  calls_to_go = n;
  failed_function = NULL;
}

const char *stop_failing(void) {
  calls_to_go = 0;
  return failed_function;
}

int objects_held(void) { return objects; }
int allocations_held(void) { return allocations; }
int waits_made(void) { return waits; }

static bool fails(const char *function) {
  if (calls_to_go == 0 || --calls_to_go > 0)
    return false;
  failed_function = function;
  return true;
}

static void *no_object(cl_int *error) {
  if (error)
    *error = CL_OUT_OF_HOST_MEMORY;
  return NULL;
}

static void *made(void *thing, atomic_int *count) {
  *count += thing != NULL;
  return thing;
}

static void *given_back(void *memory) {
  allocations -= memory != NULL;
  return memory;
}

static cl_int changed(cl_int error, int change) {
  objects += error == CL_SUCCESS ? change : 0;
  return error;
}

/* Defines the wrapper of a function as an expression, which may call real_<name>. CMake reads the names from here. */
#define WRAP(type, name, parameters, expression)                                                                       \
  type real_##name parameters __asm__("__real_" #name);                                                                \
  type wrap_##name parameters __asm__("__wrap_" #name);                                                                \
  type wrap_##name parameters { return expression; }

#define CALL(name, ...) (fails(#name) ? CL_OUT_OF_RESOURCES : real_##name(__VA_ARGS__))
#define CREATE(name, ...) (fails(#name) ? no_object(error) : made(real_##name(__VA_ARGS__, error), &objects))
#define ENQUEUE(name, ...) changed(CALL(name, __VA_ARGS__, wait_count, wait_list, event), event != NULL)
#define ANSWER size_t size, void *value, size_t *needed
#define EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event

// clang-format off
WRAP(cl_int, clGetPlatformInfo, (cl_platform_id o, cl_uint what, ANSWER), CALL(clGetPlatformInfo, o, what, size, value, needed))
WRAP(cl_int, clGetDeviceInfo, (cl_device_id o, cl_uint what, ANSWER), CALL(clGetDeviceInfo, o, what, size, value, needed))
WRAP(cl_int, clGetCommandQueueInfo, (cl_command_queue o, cl_uint what, ANSWER), CALL(clGetCommandQueueInfo, o, what, size, value, needed))
WRAP(cl_int, clGetMemObjectInfo, (cl_mem o, cl_uint what, ANSWER), CALL(clGetMemObjectInfo, o, what, size, value, needed))
WRAP(cl_int, clGetEventInfo, (cl_event o, cl_uint what, ANSWER), CALL(clGetEventInfo, o, what, size, value, needed))
WRAP(cl_int, clGetProgramInfo, (cl_program o, cl_uint what, ANSWER), CALL(clGetProgramInfo, o, what, size, value, needed))

WRAP(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags flags, size_t size, void *data, cl_int *error),
     CREATE(clCreateBuffer, c, flags, size, data))
WRAP(cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char **texts, const size_t *sizes, cl_int *error),
     CREATE(clCreateProgramWithSource, c, n, texts, sizes))
WRAP(cl_program, clCreateProgramWithBinary,
     (cl_context c, cl_uint n, const cl_device_id *ids, const size_t *sizes, const unsigned char **binaries, cl_int *statuses, cl_int *error),
     CREATE(clCreateProgramWithBinary, c, n, ids, sizes, binaries, statuses))
WRAP(cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id id, cl_command_queue_properties kind, cl_int *error),
     CREATE(clCreateCommandQueue, c, id, kind))
WRAP(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *error),
     instead_of_building && stand_in_program ? made(real_clCreateKernel(stand_in_program, "stand_in", error), &objects) : CREATE(clCreateKernel, p, name))
WRAP(cl_int, clBuildProgram,
     (cl_program p, cl_uint n, const cl_device_id *ids, const char *options, void (*notify)(cl_program, void *), void *data),
     instead_of_building ? (instead_of_building(options), CL_SUCCESS) : CALL(clBuildProgram, p, n, ids, options, notify, data))
WRAP(cl_int, clSetKernelArg, (cl_kernel k, cl_uint index, size_t size, const void *value), CALL(clSetKernelArg, k, index, size, value))

WRAP(cl_int, clEnqueueNDRangeKernel,
     (cl_command_queue q, cl_kernel k, cl_uint n, const size_t *offset, const size_t *all, const size_t *group, EVENTS),
     ENQUEUE(clEnqueueNDRangeKernel, q, k, n, offset, all, group))
WRAP(cl_int, clEnqueueFillBuffer,
     (cl_command_queue q, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size, EVENTS),
     ENQUEUE(clEnqueueFillBuffer, q, buffer, pattern, pattern_size, offset, size))
WRAP(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue q, EVENTS), ENQUEUE(clEnqueueMarkerWithWaitList, q))
WRAP(cl_int, clWaitForEvents, (cl_uint n, const cl_event *events), ((void)waits++, CALL(clWaitForEvents, n, events)))

WRAP(cl_int, clRetainContext, (cl_context o), changed(CALL(clRetainContext, o), 1))
WRAP(cl_int, clRetainCommandQueue, (cl_command_queue o), changed(CALL(clRetainCommandQueue, o), 1))
WRAP(cl_int, clRetainEvent, (cl_event o), changed(CALL(clRetainEvent, o), 1))
WRAP(cl_int, clReleaseContext, (cl_context o), changed(real_clReleaseContext(o), -1))
WRAP(cl_int, clReleaseCommandQueue, (cl_command_queue o), changed(real_clReleaseCommandQueue(o), -1))
WRAP(cl_int, clReleaseProgram, (cl_program o), changed(real_clReleaseProgram(o), -1))
WRAP(cl_int, clReleaseKernel, (cl_kernel o), changed(real_clReleaseKernel(o), -1))
WRAP(cl_int, clReleaseEvent, (cl_event o), changed(real_clReleaseEvent(o), -1))
WRAP(cl_int, clReleaseMemObject, (cl_mem o), changed(real_clReleaseMemObject(o), -1))

WRAP(void *, malloc, (size_t size), fails("malloc") ? NULL : made(real_malloc(size), &allocations))
WRAP(void *, calloc, (size_t count, size_t size), fails("calloc") ? NULL : made(real_calloc(count, size), &allocations))
WRAP(void *, realloc, (void *old, size_t size),
     fails("realloc") ? NULL : made(real_realloc(given_back(old), size), &allocations))
WRAP(void, free, (void *memory), real_free(given_back(memory)))
// clang-format on
