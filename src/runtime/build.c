#include "build.h"
#include "disk_cache.h"
#include "log.h"
#include "os/os.h"
#include "retarget.h"
#include "statistics.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Reads the binary for the device, with a zero byte after it, for the caller to free.
 *
 * OpenCL gives arrays of devices, sizes and binaries, but PoCL's disagree on the device's index. So if just one size is
 * not zero, that one is taken, and every index with a size of zero gets the same buffer.
 * Mesa aborts unless the array of binaries is exactly as long as it says. */
static cl_int read_binary(cl_program handle, cl_device_id id, unsigned char **binary, size_t *size) {
  enum { MAX_PLACES = 256 };
  cl_device_id devices[MAX_PLACES] = {0};
  size_t sizes[MAX_PLACES] = {0}, array_bytes = 0;
  cl_int error = clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
  if (error == CL_SUCCESS)
    error = clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
  if (error == CL_SUCCESS)
    error = clGetProgramInfo(handle, CL_PROGRAM_BINARIES, 0, NULL, &array_bytes);
  if (error != CL_SUCCESS)
    return error;
  int place = 0;
  for (int i = 0; i < MAX_PLACES; i++)
    if (sizes[i] > 0 && (sizes[place] == 0 || devices[i] == id))
      place = i;
  unsigned char *buffer = calloc(sizes[place] + 1, 1), *binaries[MAX_PLACES];
  if (!buffer)
    return CL_OUT_OF_HOST_MEMORY;
  for (int i = 0; i < MAX_PLACES; i++)
    binaries[i] = i == place || sizes[i] == 0 ? buffer : NULL;
  error = clGetProgramInfo(handle, CL_PROGRAM_BINARIES, (size_t)min64((int64_t)array_bytes, sizeof binaries), binaries,
                           NULL);
  if (error != CL_SUCCESS) {
    free(buffer);
    return error;
  }
  *binary = buffer;
  *size = sizes[place];
  return CL_SUCCESS;
}

static build_result build_binary(cl_context context, cl_device_id id, byte_span binary, const char *options) {
  cl_int error;
  cl_program handle = clCreateProgramWithBinary(context, 1, &id, &binary.size, &binary.data, NULL, &error);
  return finish_build(handle, error, id, options);
}

static build_result rebuild_for_sm90a(cl_context context, cl_device_id id, cl_program plain, const char *options) {
  unsigned char *ptx = NULL;
  size_t size = 0;
  build_result result = {.error = read_binary(plain, id, &ptx, &size)};
  clReleaseProgram(plain);
  if (result.error == CL_SUCCESS && !retarget_to_sm90a((char *)ptx))
    result.error = CL_BUILD_PROGRAM_FAILURE;
  if (result.error == CL_SUCCESS)
    result = build_binary(context, id, (byte_span){ptx, size}, options);
  free(ptx);
  return result;
}

static build_result build_source(cl_context context, cl_device_id id, const program *p, const char *options) {
  const char *source = p->source;
  cl_int error;
  cl_program handle = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  build_result result = finish_build(handle, error, id, options);
  statistics.builds++;
  return result.handle && p->needs_sm90a ? rebuild_for_sm90a(context, id, result.handle, options) : result;
}

/* Everything that the binary depends on, for the caller to free. */
static char *make_key(const device *d, const program *p, const char *options) {
  size_t size = sizeof d->name + sizeof d->versions + strlen(options) + strlen(p->source) + sizeof "\n\n sm_90a\n";
  char *key = malloc(size);
  if (key)
    snprintf(key, size, "%s\n%s\n%s%s\n%s", d->name, d->versions, options, p->needs_sm90a ? " sm_90a" : "", p->source);
  return key;
}

static bool has_kernel(cl_program handle, const char *name) {
  cl_kernel kernel = clCreateKernel(handle, name, NULL);
  if (kernel)
    clReleaseKernel(kernel);
  return kernel != NULL;
}

static cl_program load_saved(cl_context context, cl_device_id id, const program *p, const char *folder, const char *key,
                             const char *options) {
  byte_span binary;
  void *memory = disk_cache_load(folder, key, &binary);
  if (!memory)
    return NULL;
  build_result loaded = build_binary(context, id, binary, options);
  free(memory);
  free(loaded.log);
  if (loaded.handle && has_kernel(loaded.handle, p->name)) {
    statistics.disk_hits++;
    return loaded.handle;
  }
  if (loaded.handle)
    clReleaseProgram(loaded.handle);
  log_line(LOG_BUILDS, "the driver rejected the saved binary of %s", p->name);
  return NULL;
}

static void save(cl_program handle, cl_device_id id, const char *folder, const char *key) {
  unsigned char *binary = NULL;
  size_t size = 0;
  if (read_binary(handle, id, &binary, &size) != CL_SUCCESS)
    return;
  int error = size > 0 ? disk_cache_store(folder, key, (byte_span){binary, size}) : 0;
  free(binary);
  if (error)
    log_line(LOG_BUILDS, "could not save a program in %s: %s", folder, strerror(error));
  disk_cache_shrink(folder, DISK_CACHE_LIMIT);
}

build_result build_program(cl_context context, cl_device_id id, const device *d, const program *p,
                           const launch_shape *shape) {
  if (p->options_length == sizeof p->options)
    return (build_result){.error = CL_INVALID_BUILD_OPTIONS};
  /* -w, because some compilers print their warnings to the application's standard error. */
  char options[sizeof p->options + 128];
  snprintf(options, sizeof options, "%s -DIS_CPU=%d -DNVIDIA_SM=%d -w%s%s%s", p->options, d->is_cpu, d->nvidia_sm,
           d->has_exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "", shape ? " -DDRY_RUNS" : "",
           d->has_fma ? "" : " -DNO_FMA");
  double start = milliseconds_now();
  const char *folder = current_settings()->cache_folder;
  char *key = d->features & FEATURE_DISK_CACHE && *folder ? make_key(d, p, options) : NULL;
  build_result result = {.handle = key ? load_saved(context, id, p, folder, key, options) : NULL};
  const char *outcome = "loaded";
  if (!result.handle) {
    result = build_source(context, id, p, options);
    outcome = result.handle ? "built" : "failed to build";
    if (result.handle && shape)
      dry_run(context, id, result.handle, p->name, shape);
    if (result.handle && key)
      save(result.handle, id, folder, key);
  }
  free(key);
  log_line(LOG_BUILDS, "%s %s for %s in %.0f ms with %s", outcome, p->name, d->name, milliseconds_now() - start,
           options);
  return result;
}
