/* Turns a program's source into an OpenCL program. */
#pragma once
#include "program.h"

typedef struct {
  cl_program handle; /* null after an error */
  cl_int error;
  char *log; /* the compiler's, after an error; may be null; the caller frees it */
} build_result;

build_result build_program(cl_context context, cl_device_id id, const device *d, const program *p);

/* Reads the binary of a program that was built for the device. The caller frees it. It ends with an extra zero byte. */
cl_int read_binary(cl_program handle, cl_device_id id, unsigned char **binary, size_t *size);
