/* Turns a program into an OpenCL program, from the disk cache or else from its source. */
#pragma once
#include "program.h"

typedef struct {
  cl_program handle; /* null after an error */
  cl_int error;
  char *log; /* the compiler's, after an error; may be null; the caller frees it */
} build_result;

/* Sets *unsaved_key, for the caller to free, if the result belongs in the disk cache, and else to null. */
build_result build_program(cl_context context, cl_device_id id, const device *d, const program *p, char **unsaved_key);

/* Reads the binary of a program that was built for the device. The caller frees it. It ends with an extra zero byte. */
cl_int read_binary(cl_program handle, cl_device_id id, unsigned char **binary, size_t *size);
