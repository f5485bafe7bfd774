#include "build.h"
#include "log.h"
#include "retarget.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static char *read_log(cl_program handle, cl_device_id id) {
  size_t size = 0;
  clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

/* Builds a program that has just been created, if it has. */
static build_result finish_build(cl_program handle, cl_int error, cl_device_id id, const char *options) {
  if (error != CL_SUCCESS)
    return (build_result){.error = error};
  error = clBuildProgram(handle, 1, &id, options, NULL, NULL);
  if (error == CL_SUCCESS)
    return (build_result){.handle = handle};
  build_result failed = {.error = error, .log = read_log(handle, id)};
  clReleaseProgram(handle);
  return failed;
}

/* Binaries come as an array with a place for each device of the program's context. */
cl_int read_binary(cl_program handle, cl_device_id id, unsigned char **binary, size_t *size) {
  enum { MAX_DEVICES = 256 };
  cl_device_id devices[MAX_DEVICES] = {0};
  size_t sizes[MAX_DEVICES] = {0};
  unsigned char *binaries[MAX_DEVICES] = {0};
  cl_int error = clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
  if (error == CL_SUCCESS)
    error = clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
  if (error != CL_SUCCESS)
    return error;
  int place = 0;
  while (place < MAX_DEVICES - 1 && devices[place] != id)
    place++;
  binaries[place] = calloc(sizes[place] + 1, 1);
  if (!binaries[place])
    return CL_OUT_OF_HOST_MEMORY;
  error = clGetProgramInfo(handle, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL);
  if (error != CL_SUCCESS) {
    free(binaries[place]);
    return error;
  }
  *binary = binaries[place];
  *size = sizes[place];
  return CL_SUCCESS;
}

static build_result rebuild_for_sm90a(cl_context context, cl_device_id id, cl_program plain, const char *options) {
  unsigned char *ptx = NULL;
  size_t size = 0;
  cl_int error = read_binary(plain, id, &ptx, &size);
  clReleaseProgram(plain);
  if (error == CL_SUCCESS && !retarget_to_sm90a((char *)ptx))
    error = CL_BUILD_PROGRAM_FAILURE;
  cl_program handle = NULL;
  if (error == CL_SUCCESS)
    handle = clCreateProgramWithBinary(context, 1, &id, &size, (const unsigned char **)&ptx, NULL, &error);
  free(ptx);
  return finish_build(handle, error, id, options);
}

build_result build_program(cl_context context, cl_device_id id, const device *d, const program *p) {
  /* -w, because some compilers print their warnings to the application's standard error. */
  char options[sizeof p->options + 128];
  snprintf(options, sizeof options, "%s -DIS_CPU=%d -DNVIDIA_SM=%d -w%s", p->options, d->is_cpu, d->nvidia_sm,
           d->has_exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  double start = milliseconds_now();
  const char *source = p->source;
  cl_int error;
  cl_program handle = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  build_result result = finish_build(handle, error, id, options);
  if (result.handle && p->needs_sm90a)
    result = rebuild_for_sm90a(context, id, result.handle, options);
  statistics.builds++;
  log_line(LOG_BUILDS, "%s %s for %s in %.0f ms with %s", result.handle ? "built" : "failed to build", p->name, d->name,
           milliseconds_now() - start, options);
  return result;
}
