/* Finds the libraries at run time, so that the benchmark builds without any of them. */
#include "library.h"
#include <stdio.h>
#include <string.h>

void *cublas_handle;

static bool say(library *self, bool is_usable, const char *about) {
  snprintf(self->about, sizeof self->about, "%.255s", about);
  return is_usable;
}

static bool open_peer(library *self, const char *file) {
  self->handle = os_open_library(file);
  if (!self->handle)
    return say(self, false, os_library_error());
  if (os_find_symbol(self->handle, "kiln_version"))
    return say(self, false, "refused: the library found under its name is Kiln's own drop-in");
  return say(self, true, file);
}

static bool open_openblas(library *self) {
  if (!open_peer(self, OS_LIBRARY_FILE("openblas", "0")))
    return false;
  const char *(*configuration)(void) = os_find_symbol(self->handle, "openblas_get_config");
  int (*threads)(void) = os_find_symbol(self->handle, "openblas_get_num_threads");
  if (configuration && threads)
    snprintf(self->about, sizeof self->about, "%s, %d threads", configuration(), threads());
  return true;
}

static bool open_clblast(library *self) { return open_peer(self, OS_LIBRARY_FILE("clblast", "1")); }

void *open_cuda_library(const char *name) {
  static const char *const folders[] = {"", "/usr/local/cuda/lib64/"}, *const versions[] = {".13", ".12", ""};
  void *handle = NULL;
  for (int i = 0; i < LENGTH(folders) * LENGTH(versions) && !handle; i++) {
    char file[OS_PATH_SIZE];
    snprintf(file, sizeof file, "%s%s%s", folders[i % LENGTH(folders)], name, versions[i / LENGTH(folders)]);
    handle = os_open_library(file);
  }
  return handle;
}

static bool open_cublas(library *self) {
  void *runtime = open_cuda_library("libcudart.so");
  self->handle = runtime && open_cuda(runtime) ? open_cuda_library("libcublas.so") : NULL;
  if (!self->handle)
    return say(self, false, "libcudart.so or libcublas.so was not found");
  int (*create)(void **) = os_find_symbol(self->handle, "cublasCreate_v2");
  int (*get_version)(void *, int *) = os_find_symbol(self->handle, "cublasGetVersion_v2");
  int version;
  if (!create || !get_version || create(&cublas_handle) || get_version(cublas_handle, &version))
    return say(self, false, "cuBLAS found no device that it can use");
  snprintf(self->about, sizeof self->about, "%d.%d.%d, default math mode", version / 10000, version / 100 % 100,
           version % 100);
  return true;
}

/* The drop-ins lie beside libkiln.so, both when built and when installed. */
static bool open_drop_in(library *self, const char *file) {
  char path[OS_PATH_SIZE] = "";
  os_file_of_address(kiln_version(), path);
  char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  snprintf(name, sizeof path - (size_t)(name - path), "%s", file);
  self->handle = os_open_library(path);
  return self->handle ? say(self, true, path) : say(self, false, os_library_error());
}

static bool open_kiln_as_clblast(library *self) { return open_drop_in(self, "kiln/" OS_LIBRARY_FILE("clblast", "1")); }
static bool open_kiln_as_blas(library *self) { return open_drop_in(self, OS_LIBRARY_FILE("kiln_blas", "0")); }

library libraries[LIBRARY_COUNT] = {
    [KILN] = {"kiln", &opencl_memory, open_kiln, prepare_kiln, .call = call_kiln},
    [KILN_AS_CLBLAST] = {"kiln-clblast", &opencl_memory, open_kiln_as_clblast, prepare_clblast, .call = call_foreign},
    [KILN_AS_BLAS] = {"kiln-blas", &host_memory, open_kiln_as_blas, prepare_cblas, .call = call_foreign},
    [OPENBLAS] = {"openblas", &host_memory, open_openblas, prepare_cblas, .call = call_foreign},
    [CUBLAS] = {"cublas", &cuda_memory, open_cublas, prepare_cublas, .call = call_foreign},
    [CLBLAST] = {"clblast", &opencl_memory, open_clblast, prepare_clblast, .call = call_foreign},
    [PLAIN_GEMM] = {"gemm", &opencl_memory, open_kiln, prepare_kiln, .call = call_plain_gemm},
    [ONE_COLUMN] = {"column", &opencl_memory, open_kiln, prepare_one_column, .call = call_one_column},
    [DEVICE_COPY] = {"copy", &opencl_memory, open_yardstick, prepare_copy, .call = call_copy},
    [EMPTY_LAUNCH] = {"launch", &opencl_memory, open_yardstick, prepare_launch, .call = call_launch},
};
