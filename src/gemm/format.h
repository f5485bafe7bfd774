/* A format says how operands reach an engine's multiplier: where they lie, or packed into scratch in some form. An
 * engine names the format of each of its tables of tilings. */
#pragma once
#include "problem.h"

/* One operand of a panel, and where it is packed to. */
typedef struct {
  kiln_matrix source;             /* the whole operand, rows by depth */
  int64_t first_row, first_depth; /* of the panel in the source */
  kiln_matrix target;             /* has the panel's size */
  bool transposed;                /* source and target both, where that makes the copy a straight one */
  int64_t blocks_down, blocks_deep;
} packed_operand;

struct gemm_format {
  int code; /* a FORMAT of kernels/gemm/layout.h */
  feature relies_on;
  int launches;   /* that packing a panel takes */
  double traffic; /* the bytes that packing reads and writes, for each byte of scratch that it takes */

  bool (*takes)(const gemm_problem *p);

  /* Whether an operand has to be packed, or will do where it lies. */
  bool (*packs)(const kiln_matrix *operand);

  /* Completes an operand that has its source and corner, for one batch member of this size. Returns its bytes. */
  int64_t (*lay_out)(packed_operand *o, int64_t rows, int64_t depth);

  /* Records the launches that pack a panel of the problem. A window without blocks is not packed. `packed` is the
   * panel's own problem, as the engine will get it. */
  void (*pack)(routine *r, const gemm_problem *p, const pack_window *a, const pack_window *b,
               const gemm_problem *packed);
};

/* Elements of the operands' own type, with any strides and structure. Nothing is packed. */
extern const gemm_format in_place_format;

/* The same, but a symmetric or Hermitian operand is written out in full. */
extern const gemm_format unmirrored_format;

/* Contiguous lines that start on multiples of 16 bytes, as tensor cores' copy instructions need. */
extern const gemm_format aligned_format;

/* The same on multiples of 32 bytes, which is what the L2 cache delivers at a time. */
extern const gemm_format sector_aligned_format;

/* Lines on multiples of 16 bytes that are K-major, which is the only way that tensor cores take I8. */
extern const gemm_format k_major_format;

/* For formats: starts a program with the options of kernels/gemm/pack.h, and launches it. */
program packing_program(const gemm_problem *p, const char *source, const char *variant, int group_size);
void launch_packing(routine *r, const program *kernel, grid size, const gemm_problem *p, const pack_window *a,
                    const pack_window *b);
