#include "device.h"
#include "log.h"
#include "os/integer.h"
#include "os/opencl.h"
#include "settings.h"
#include <stdio.h>
#include <string.h>

enum { KIB = 1024, DEFAULT_SCRATCH_LIMIT = 1 << 30 };

void (*device_disguise)(device *description);

/* A device being queried, with the first error. */
typedef struct {
  cl_device_id id;
  cl_int error;
} inquiry;

static void ask(inquiry *q, cl_device_info name, size_t size, void *value) {
  if (q->error == CL_SUCCESS)
    q->error = clGetDeviceInfo(q->id, name, size, value, NULL);
}

static int ask_uint(inquiry *q, cl_device_info name) {
  cl_uint value = 0;
  ask(q, name, sizeof value, &value);
  return (int)value;
}

static int64_t ask_ulong(inquiry *q, cl_device_info name) {
  cl_ulong value = 0;
  ask(q, name, sizeof value, &value);
  return (int64_t)value;
}

static fence_kind portable_fence(inquiry *q) {
  char version[1024] = "";
  ask(q, CL_DEVICE_VERSION, sizeof version, version);
  if (q->error != CL_SUCCESS)
    return FENCE_NONE;
  if (strncmp(version, "OpenCL 3", strlen("OpenCL 3")) == 0) {
    const int64_t needed = CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    bool offered = (ask_ulong(q, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES) & needed) == needed &&
                   (ask_ulong(q, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES) & needed) == needed;
    return offered ? FENCE_OPENCL_3 : FENCE_NONE;
  }
  ask(q, CL_DEVICE_OPENCL_C_VERSION, sizeof version, version);
  return strncmp(version, "OpenCL C 2", strlen("OpenCL C 2")) == 0 ? FENCE_OPENCL_2 : FENCE_NONE;
}

/* OpenCL reports only the last cache level, but a CPU device is the processor that this code runs on. */
static void describe_cpu(inquiry *q, device *d) {
  d->vector_bytes = (int)clamp64(INT64_C(4) * ask_uint(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 16, 64);
  d->vector_registers = os_vector_registers(d->vector_bytes);
  d->l1_bytes = max64(os_cache_bytes(1), INT64_C(32) * KIB);
  d->l2_bytes = max64(os_cache_bytes(2), INT64_C(256) * KIB);
}

static void ask_platform(inquiry *q, cl_platform_info name, size_t size, void *value) {
  cl_platform_id platform = NULL;
  ask(q, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform);
  if (q->error == CL_SUCCESS)
    q->error = clGetPlatformInfo(platform, name, size, value, NULL);
}

static bool is_platform(inquiry *q, const char *wanted) {
  char name[1024] = "";
  ask_platform(q, CL_PLATFORM_NAME, sizeof name, name);
  return strcmp(name, wanted) == 0;
}

static void describe_versions(inquiry *q, device *d) {
  char of_device[1024] = "", of_driver[1024] = "", of_platform[1024] = "";
  ask(q, CL_DEVICE_VERSION, sizeof of_device, of_device);
  ask(q, CL_DRIVER_VERSION, sizeof of_driver, of_driver);
  ask_platform(q, CL_PLATFORM_VERSION, sizeof of_platform, of_platform);
  snprintf(d->versions, sizeof d->versions, "%.160s\n%.128s\n%.220s", of_device, of_driver, of_platform);
}

static void describe_images(inquiry *q, device *d) {
  size_t texels = 0;
  if (ask_uint(q, CL_DEVICE_IMAGE_SUPPORT))
    ask(q, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, sizeof texels, &texels);
  d->max_image_texels = texels < INT32_MAX ? (int64_t)texels : INT32_MAX;
  if (texels)
    d->features |= FEATURE_IMAGES;
}

/* Mesa's CPU device imitates a GPU, and without a word ends a work-item's loops after 65535 iterations in all. A
 * product can take a hundred for each step of its depth. */
static void describe_llvmpipe(device *d) {
  d->is_cpu = false;
  d->longest_side = 256;
  d->understates_group_limits = true; /* version 22.3 answers 32 for every kernel */
}

static void describe_nvidia(inquiry *q, device *d) {
  d->nvidia_sm =
      10 * ask_uint(q, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + ask_uint(q, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  d->fence = FENCE_PTX;
  /* The driver answers 256 even for kernels that run in larger groups. Any kernel fits a group of 256, and a larger one
   * has GROUP_OF() or limit_registers() to make it fit. ./dev vendors checks that with NVIDIA's compiler. */
  d->understates_group_limits = true;
}

void complete_description(device *d, const device_class *given) {
  const device_class *found = d->is_cpu ? &device_classes[CLASS_CPU] : classify_gpu(d->vendor, d->name, d->nvidia_sm);
  d->compute_units = (int)max64(d->compute_units / found->reported_per_unit, 1);
  d->arch = given && !d->is_cpu ? *given : *found;
  d->arch.may_drive_display = found->may_drive_display;
  d->arch.reports_spills = found->reports_spills;
  d->features |= FEATURE_DISK_CACHE | FEATURE_LARGE_TILES | FEATURE_REGISTER_PANELS | FEATURE_THIN;
  if (d->arch.groups_may_wait && d->fence != FENCE_NONE)
    d->features |= FEATURE_WAITING;
  if (d->nvidia_sm) /* PoCL holds one lock while it compiles, and other drivers have not been measured */
    d->features |= FEATURE_PARALLEL_BUILDS;
  if (d->nvidia_sm >= 70) /* PoCL runs one kernel at a time, and other drivers have not been measured */
    d->features |= FEATURE_SIDE_QUEUE;
  /* The Turing chips that are neither RTX nor Tesla, such as the GTX 1660, only emulate tensor cores. */
  if (d->nvidia_sm == 75 && (strstr(d->name, "RTX") || strstr(d->name, "Tesla")))
    d->features |= FEATURE_MMA;
  if (d->nvidia_sm >= 80)
    d->features |= FEATURE_MMA | FEATURE_RESIDUES;
  if (d->nvidia_sm == 90)
    d->features |= FEATURE_WGMMA;
  /* Only the data-centre chips run BF16 over six times as fast as F32, and have FP64 tensor cores worth using. */
  d->has_fast_f64_mma = d->nvidia_sm == 80 || d->nvidia_sm == 90;
  if (d->has_fast_f64_mma)
    d->features |= FEATURE_SPLIT | FEATURE_F16_SPLIT | FEATURE_MIXED_SPLIT;
}

cl_int describe_device(cl_device_id id, device *result) {
  inquiry q = {id, CL_SUCCESS};
  char name[1024] = "", vendor[1024] = "";
  size_t max_group_size = 0;
  ask(&q, CL_DEVICE_NAME, sizeof name, name);
  ask(&q, CL_DEVICE_VENDOR, sizeof vendor, vendor);
  ask(&q, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group_size, &max_group_size);
  int64_t kinds = ask_ulong(&q, CL_DEVICE_TYPE);

  device d = {.vector_bytes = 16};
  snprintf(d.name, sizeof d.name, "%.*s", (int)sizeof d.name - 1, name);
  snprintf(d.vendor, sizeof d.vendor, "%.*s", (int)sizeof d.vendor - 1, vendor);
  d.is_cpu = (kinds & CL_DEVICE_TYPE_CPU) && !(kinds & CL_DEVICE_TYPE_GPU);
  d.longest_side = INT64_MAX;
  if (d.is_cpu && is_platform(&q, "rusticl"))
    describe_llvmpipe(&d);
  /* Not from the width of double vectors, which some of Intel's drivers give without FP64. */
  d.has_f64 = ask_ulong(&q, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  int64_t arithmetic = ask_ulong(&q, CL_DEVICE_SINGLE_FP_CONFIG);
  d.has_fma = arithmetic & CL_FP_FMA;
  d.has_exact_division = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  d.fence = portable_fence(&q);
  d.compute_units = ask_uint(&q, CL_DEVICE_MAX_COMPUTE_UNITS);
  d.max_group_size = (int)max_group_size;
  d.cache_bytes = ask_ulong(&q, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  d.local_bytes = ask_ulong(&q, CL_DEVICE_LOCAL_MEM_SIZE);
  d.max_allocation = ask_ulong(&q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  d.scratch_limit = min64(DEFAULT_SCRATCH_LIMIT, ask_ulong(&q, CL_DEVICE_GLOBAL_MEM_SIZE) / 8);
  d.compiles_at_launch = is_platform(&q, "Portable Computing Language");
  describe_versions(&q, &d);
  describe_images(&q, &d);
  if (d.is_cpu)
    describe_cpu(&q, &d);
  else if (is_platform(&q, "NVIDIA CUDA")) /* inline PTX needs NVIDIA's own compiler, whoever made the card */
    describe_nvidia(&q, &d);

  const settings *s = current_settings();
  complete_description(&d, s->given_class);
  d.features &= ~s->disabled;
  if (s->scratch_limit >= 0)
    d.scratch_limit = s->scratch_limit;
  if (q.error == CL_SUCCESS && *s->profile_folder && !load_profile(s->profile_folder, &d))
    q.error = CL_OUT_OF_HOST_MEMORY;
  log_line(LOG_BUILDS, "planning for %s as %s, with %d compute units", d.name, d.arch.name, d.compute_units);
  if (device_disguise)
    device_disguise(&d);
  *result = d;
  return q.error;
}
