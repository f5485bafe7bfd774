/* How each core of the cpu engine goes through its partition of C: what it packs, and in which blocks. */
#pragma once
#include "gemm/engine.h"

extern const gemm_engine cpu_engine;
extern const tunable_family gemm_cpu_family;

/* The engine's variants. The first three are also a profile's classes of shapes. */
typedef enum {
  CPU_PACKED,  /* A is packed, and B if it has to be; forced, both are */
  CPU_SKINNY,  /* a tall A streams past a few columns of B */
  CPU_SMALL,   /* both are read in place if they can be */
  CPU_FLIPPED, /* forced only: the problem is taken the other way round than the cost model prefers */
  CPU_BY_SHAPE
} cpu_path;

/* The micro-kernel's tile, in elements. */
typedef struct {
  int vectors;
  int64_t vector_rows, rows, columns, number_bytes;
} cpu_tile;

cpu_tile default_cpu_tile(const device *d, kiln_type type);

/* Completes blocks that have their partitions, and may change the tile. Returns false if a core's scratch cannot be
 * made to fit this many numbers. The scratch's offset is left to the caller. */
bool plan_cpu_blocks(cpu_blocks *plan, cpu_tile *t, const device *d, const gemm_problem *p, cpu_path way, int64_t room);
