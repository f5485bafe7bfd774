/* kiln-bench: options make a plan of rows; each row becomes a problem, which is measured and reported. */
#include "report.h"
#include "sweep.h"
#include "verify.h"
#include <stdio.h>
#include <stdlib.h>

enum { NVIDIA_VENDOR_ID = 0x10de };

/* The drivers and OpenBLAS read these when they load. */
static void set_environment(cache_state caches) {
  if (!getenv("POCL_AFFINITY"))
    os_set_variable("POCL_AFFINITY", "1");    /* or short kernels often run on one core */
  os_set_variable("OPENBLAS_CORETYPE", NULL); /* which can halve its speed */
  os_set_variable("OPENBLAS_L2_SIZE", NULL);
  os_set_variable("OPENBLAS_THREAD_TIMEOUT", "24"); /* idle threads spin for 2^24 cycles */
  if (caches >= COLD_DRIVER) {
    os_set_variable("POCL_KERNEL_CACHE", "0");
    os_set_variable("CUDA_CACHE_DISABLE", "1");
  }
  if (caches == COLD) {
    char disabled[256];
    const char *others = getenv("KILN_DISABLE");
    snprintf(disabled, sizeof disabled, "disk-cache%s%s", others ? "," : "", others ? others : "");
    os_set_variable("KILN_DISABLE", disabled);
  }
}

static device_kind kind_of_device(void) {
  cl_device_type type = 0;
  cl_uint vendor = 0;
  clGetDeviceInfo(opencl_device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  clGetDeviceInfo(opencl_device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
  if (type & CL_DEVICE_TYPE_CPU)
    return CPU;
  return vendor == NVIDIA_VENDOR_ID ? NVIDIA_GPU : OTHER_GPU;
}

/* Peers first: once Kiln's drop-in is loaded, it answers to CLBlast's name. */
static void open_libraries(plan p) {
  unsigned subjects = 0, peers = 0;
  for (int i = 0; i < p.count; i++) {
    subjects |= 1U << p.rows[i].subject;
    peers |= p.rows[i].peers;
  }
  for (int id = LIBRARY_COUNT - 1; id >= 0; id--) {
    library *l = &libraries[id];
    if ((subjects | peers) >> id & 1) {
      l->is_open = l->open(l);
      l->is_absent = !l->is_open;
    }
    if (subjects >> id & 1 && l->is_absent)
      quit(EXIT_FAILURE, "%s: %s", l->name, l->about);
  }
}

/* False if the subject fails or is wrong. */
static bool run_row(row *r) {
  r->results = allocate(LIBRARY_COUNT, sizeof *r->results);
  r->results[r->result_count++].library = r->subject;
  for (library_id id = KILN; id < LIBRARY_COUNT; id++)
    if (r->peers >> id & 1 && libraries[id].is_open)
      r->results[r->result_count++].library = id;
  problem p;
  problem_create(&p, r->choice);
  measure(&p, r->method, r->results, r->result_count);
  r->choice = p.is;
  r->flops = p.flops;
  r->bytes = p.bytes;
  problem_destroy(&p);
  report_row(r);
  return r->results[0].outcome <= UNAVAILABLE;
}

int main(int argc, char **argv) {
  request r = parse_arguments(argc, argv);
  set_environment(caches_wanted(&r));
  prepare_verify_part(&r);
  open_opencl();
  if (r.verifies || r.verify_part)
    return (r.verifies ? verify : run_verify_part)(&r, kind_of_device());
  plan p = make_plan(&r, kind_of_device());
  open_libraries(p);

  char device[256] = "";
  clGetDeviceInfo(opencl_device, CL_DEVICE_NAME, sizeof device, device, NULL);
  report_begin(device, r.csv);
  int failures = 0;
  for (int i = 0; i < p.count; i++) {
    report_progress(&p.rows[i], i + 1, p.count);
    failures += !run_row(&p.rows[i]);
  }
  if (r.sweep_shapes)
    report_ranking(p);
  for (int i = 0; i < p.count; i++)
    free(p.rows[i].results);
  free(p.rows);
  if (fflush(stdout) || ferror(stdout))
    quit(EXIT_FAILURE, "cannot write the report");
  if (failures)
    quit(EXIT_FAILURE, "Kiln failed or was wrong in %d of %d rows", failures, p.count);
  return EXIT_SUCCESS;
}
