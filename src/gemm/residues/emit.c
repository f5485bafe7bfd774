/* The residue engine's launches. */
#include "gemm/launch.h"
#include "gemm/multiply.h"
#include "residues.h"
#include "tables.h"
#include <string.h>

/* The operands' depth is padded to whole steps, and the products to whole tiles. */
kiln_matrix residue_planes(kiln_type type, int64_t rows, int64_t columns, bool are_products) {
  enum { LARGEST_TILE = 256 };
  int64_t pitch = round_up(columns, are_products ? LARGEST_TILE : 2 * PACK_BLOCK);
  kiln_matrix plane =
      kiln_row_major(SCRATCH, KILN_I8, rows, are_products ? columns : round_up(columns, PACK_BLOCK), pitch);
  return kiln_batched(plane, plane_count(type_is_complex(type)), round_up(rows, LARGEST_TILE) * pitch);
}

gemm_problem plane_product(const gemm_problem *panel, kiln_matrix a, kiln_matrix b, kiln_matrix c) {
  c.flags = panel->c.flags & VIEW_TRIANGLE;
  return (gemm_problem){
      .alpha = kiln_real(1), .a = a, .b = kiln_transpose(b), .c = c, .condition = {.kind = IF_CERTIFIED}};
}

typedef struct {
  routine *r;
  const gemm_problem *p;
  const residue_tables *tables;
  int64_t survey; /* its first word in scratch */
} residue_job;

static program residue_program(const residue_job *job, const char *source, const char *variant) {
  program kernel = make_program(source, SHARED_KERNEL_NAME, variant, gemm_type(job->p), gemm_type(job->p));
  kernel.relies_on = FEATURE_RESIDUES;
  define(&kernel, "MIRRORED", has_mirror(job->p));
  return kernel;
}

static void survey(const residue_job *job) {
  kiln_matrix b = operand_b(job->p);
  program kernel = residue_program(job, residue_survey_source, "survey");
  use_fence(&kernel, job->r->device);
  grid size = {divide_up(job->p->a.rows, SURVEY_ROWS) + divide_up(b.rows, SURVEY_ROWS), RESIDUE_GROUP_SIZE};
  ROUTINE_LAUNCH(job->r, &kernel, size, matrix_arg(&job->p->a), matrix_arg(&b), buffer_arg(SCRATCH),
                 long_arg(job->survey));
}

static plane_layout layout_of(const kiln_matrix *planes) {
  return (plane_layout){planes->offset, planes->row_stride, planes->batch[0].stride};
}

static kiln_matrix reserve_planes(const residue_job *job, int64_t rows, int64_t columns, bool are_products) {
  kiln_matrix planes = residue_planes(gemm_type(job->p), rows, columns, are_products);
  planes.offset = routine_scratch(job->r, KILN_I8, plane_bytes(&planes)).offset;
  return planes;
}

static int64_t scales_of(const residue_job *job, panel_axis side) {
  return job->survey + SURVEY_SCALES + (side == PANEL_COLUMNS ? job->p->c.rows : 0);
}

/* Converts a panel's share of A or of B. */
static kiln_matrix convert(const residue_job *job, const gemm_problem *panel, const panel_corner *corner,
                           panel_axis side) {
  enum { BLOCK_ROWS = RESIDUE_GROUP_SIZE * RESIDUE_CHUNK / PACK_BLOCK };
  kiln_matrix source = side == PANEL_ROWS ? job->p->a : operand_b(job->p);
  int64_t rows = side == PANEL_ROWS ? panel->c.rows : panel->c.columns, depth = gemm_depth(panel);
  kiln_matrix planes = reserve_planes(job, rows, depth, false);
  pack_window window = {matrix_layout_of(&source),
                        {.rows = rows, .columns = depth},
                        corner->at[side],
                        corner->at[PANEL_DEPTH],
                        .blocks_deep = divide_up(depth, PACK_BLOCK)};
  plane_layout layout = layout_of(&planes);
  program kernel = residue_program(job, residue_convert_source, "convert");
  ROUTINE_LAUNCH(job->r, &kernel, ((grid){divide_up(rows, BLOCK_ROWS) * window.blocks_deep, RESIDUE_GROUP_SIZE}),
                 buffer_arg(source.buffer), STRUCT_ARG(window), buffer_arg(SCRATCH), STRUCT_ARG(layout),
                 long_arg(job->survey + SURVEY_VERDICT), long_arg(scales_of(job, side)),
                 STRUCT_ARG(job->tables->conversion));
  return planes;
}

static void reconstruct(const residue_job *job, gemm_problem panel, const panel_corner *corner,
                        const kiln_matrix *planes) {
  panel.a = panel.b = (kiln_matrix){.type = gemm_type(&panel)};
  program kernel = gemm_program(&panel, residue_reconstruct_source, job->r->name, residue_engine.name);
  kernel.relies_on = FEATURE_RESIDUES;
  product_place place = {layout_of(planes), job->survey + SURVEY_VERDICT,
                         scales_of(job, PANEL_ROWS) + corner->at[PANEL_ROWS],
                         scales_of(job, PANEL_COLUMNS) + corner->at[PANEL_COLUMNS]};
  grid size = {divide_up(planes->rows * planes->row_stride / 4, RESIDUE_GROUP_SIZE), RESIDUE_GROUP_SIZE};
  argument others[] = {buffer_arg(SCRATCH), STRUCT_ARG(place), STRUCT_ARG(job->tables->reconstruction)};
  launch_gemm(job->r, &kernel, size, &panel, others, COUNT_OF(others));
}

/* On the diagonal of a symmetric rank-k update, A's planes serve as B's too. */
static bool shares_planes(const gemm_problem *panel) {
  kiln_matrix b = operand_b(panel);
  return memcmp(&panel->a, &b, sizeof b) == 0;
}

/* A's share is converted once for a whole row of panels. */
static void multiply_row_of_panels(const residue_job *job, const packing *panels, panel_corner corner,
                                   void (*multiply_planes)(routine *, const gemm_problem *)) {
  const kiln_matrix *c = &job->p->c;
  gemm_problem panel = panel_problem(job->p, panels, &corner);
  kiln_matrix a = convert(job, &panel, &corner, PANEL_ROWS);
  int64_t *column = &corner.at[PANEL_COLUMNS], row = corner.at[PANEL_ROWS];
  for (*column = c->flags & KILN_UPPER ? row : 0;
       *column < (c->flags & KILN_LOWER ? min64(row + 1, c->columns) : c->columns);
       *column += panels->size[PANEL_COLUMNS])
    WITH_TEMPORARY_SCRATCH (job->r) {
      panel = panel_problem(job->p, panels, &corner);
      kiln_matrix b = shares_planes(&panel) && !has_mirror(&panel) ? a : convert(job, &panel, &corner, PANEL_COLUMNS);
      kiln_matrix products = reserve_planes(job, panel.c.rows, panel.c.columns, true);
      gemm_problem planes = plane_product(&panel, a, b, products);
      planes.condition.verdict = job->survey + SURVEY_VERDICT;
      multiply_planes(job->r, &planes);
      reconstruct(job, panel, &corner, &products);
    }
}

void emit_residues(routine *r, const gemm_problem *p, const gemm_plan *plan,
                   void (*multiply_planes)(routine *, const gemm_problem *)) {
  const packing *panels = &plan->gpu.packing;
  residue_job job = {r, p, residue_tables_for(type_is_complex(gemm_type(p))),
                     routine_scratch(r, KILN_I32, SURVEY_SCALES + p->c.rows + p->c.columns).offset};
  survey(&job);
  for (int64_t depth = 0; depth < gemm_depth(p); depth += panels->size[PANEL_DEPTH])
    for (int64_t row = 0; row < p->c.rows; row += panels->size[PANEL_ROWS])
      WITH_TEMPORARY_SCRATCH (r)
        multiply_row_of_panels(&job, panels, (panel_corner){{[PANEL_ROWS] = row, [PANEL_DEPTH] = depth}},
                               multiply_planes);
  gemm_problem native = *p;
  native.condition = (gemm_condition){IF_REFUTED, job.survey + SURVEY_VERDICT};
  multiply(r, &native);
}
