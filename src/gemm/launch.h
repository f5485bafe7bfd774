/* The options and arguments that every GEMM kernel takes. */
#pragma once
#include "problem.h"

/* Starts the program <type's letter><name>_<variant>, with the options of kernels/gemm/problem.h. */
program gemm_program(const gemm_problem *p, const char *source, const char *name, const char *variant);

/* The one of those options that marks a mixed product. */
void define_operand_types(program *kernel, const gemm_problem *p);

/* Kernels that are the same for every routine take this name in place of the routine's, and so are built only once. */
#define SHARED_KERNEL_NAME "gemm"

/* Launches a kernel whose parameters are GEMM_PARAMETERS and then any others. */
void launch_gemm(routine *r, const program *kernel, grid size, const gemm_problem *p, const argument *others,
                 size_t count);
