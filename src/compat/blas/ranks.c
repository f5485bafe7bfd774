/* Spreads the MPI ranks of one machine over its devices. */
#include "face.h"
#include "os/integer.h"
#include <stdlib.h>
#include <string.h>

/* This process's number among the MPI ranks on its machine, or 0. */
static unsigned long local_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                                          "SLURM_LOCALID"};
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    const char *rank = getenv(variables[i]);
    if (rank)
      return strtoul(rank, NULL, 10);
  }
  return 0;
}

cl_device_id device_for_rank(cl_device_id chosen) {
  cl_platform_id platform = NULL;
  cl_device_id all[MAX_DEVICES] = {0}, alike[MAX_DEVICES];
  char name[DEVICE_NAME_SIZE] = "", other[DEVICE_NAME_SIZE] = "";
  clGetDeviceInfo(chosen, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(chosen, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, all, NULL);
  unsigned long count = 0;
  for (int i = 0; i < MAX_DEVICES && all[i]; i++)
    if (!clGetDeviceInfo(all[i], CL_DEVICE_NAME, sizeof other, other, NULL) && !strcmp(name, other))
      alike[count++] = all[i];
  if (count == 0 || read_device_setting().index >= 0)
    return chosen;
  LOG(LOG_BUILDS, "the host BLAS uses %s, number %lu of %lu", name, local_rank() % count + 1, count);
  return alike[local_rank() % count];
}
