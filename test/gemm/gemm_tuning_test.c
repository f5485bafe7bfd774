/* The tile engine under a profile: any sound values are right, and images change no bit. */
#include "core/routine.h"
#include "support/products.h"
#include <malloc.h>
#include <string.h>

static tuning wanted;
static unsigned withheld_features;

static void as_tuned_gpu(device *d) {
  as_gpu(d);
  d->features &= ~(withheld_features | FEATURE_MMA | FEATURE_WGMMA);
  for (d->profile.count = 0; d->profile.count < class_count(&gemm_tile_family); d->profile.count++) {
    d->profile.tunings[d->profile.count] = wanted;
    d->profile.tunings[d->profile.count].key.shape_class = d->profile.count;
  }
}

/* The library describes the device anew once it has let go of the context. */
static void use_tuning(kiln_type type, parameter_values values, unsigned withheld) {
  wanted = (tuning){{&gemm_tile_family, type, 0}, values};
  withheld_features = withheld;
  use_fixture(as_tuned_gpu);
  kiln_release_context(here.context);
}

static parameter_values random_sound_values(kiln_type type) {
  tuning t = {{&gemm_tile_family, type, 0}, {{0}}};
  int local_bytes;
  do {
    for (int i = 0; i < parameter_count(&gemm_tile_family); i++) {
      const parameter *p = &gemm_tile_family.parameters[i];
      t.values.of[i] = p->step ? (int)random_between(p->least, p->most) : p->least << random_between(0, 5);
    }
    local_bytes = 2 * t.values.of[2] * (t.values.of[0] + t.values.of[1] + 8) * type_size(type_arithmetic(type));
  } while (!tuning_is_sound(&t) || local_bytes > 48 << 10);
  return t.values;
}

static void any_sound_values_are_right(void **state) {
  (void)state;
  for (int trial = 0; trial < (device_is_cpu() ? 6 : 18); trial++) {
    kiln_type type = floating_types[trial % 6];
    parameter_values v = random_sound_values(type);
    if (!device_has(type))
      continue;
    use_tuning(type, v, 0);
    describe_case("%s with %d %d %d %d %d %d %d", type_name(type), v.of[0], v.of[1], v.of[2], v.of[3], v.of[4], v.of[5],
                  v.of[6]);
    int64_t odd = random_between(0, 1);
    shape s = shrunk_product(264 + odd, 136 - odd, 140 + odd);
    operands o = {make_matrix(INPUT, type, s.m, s.k, (placement){.row_major = random_between(0, 1)}, SMALL_INTEGERS),
                  make_matrix(INPUT, type, s.k, s.n, (placement){.row_major = random_between(0, 1)}, SMALL_INTEGERS),
                  make_matrix(OUTPUT, type, s.m, s.n, (placement){0}, SMALL_INTEGERS)};
    assert_succeeds(kiln_gemm(kiln_real(2), o.a.view, o.b.view, kiln_real(-1), o.c.view, ON_QUEUE));
    expect_product(2, &o.a, &o.b, -1, &o.c, true);
    assert_sample(&o.c);
    free_operands(&o);
  }
}

static void skip_without_images(void) {
  if (!(here.device.features & FEATURE_IMAGES)) {
    print_message("Images are absent or turned off.\n");
    skip();
  }
}

static void images_give_the_same_bits(void **state) {
  (void)state;
  skip_without_images();
  static const kiln_type types[] = {KILN_F32, KILN_F16, KILN_C64};
  for (size_t t = 0; t < COUNT_OF(types) && device_has(types[t]); t++) {
    describe_case("%s", type_name(types[t]));
    parameter_values values = {{32, 32, 8, 4, 4, 1, [TILE_IMAGES] = 1}};
    use_tuning(types[t], values, FEATURE_IMAGES);
    placement where = {.offset = 8, .padding = 4, .inner = 2};
    operands o = {make_matrix(INPUT, types[t], 100, 52, where, FULL_MANTISSA),
                  make_matrix(INPUT, types[t], 52, 68, where, FULL_MANTISSA),
                  make_matrix(OUTPUT, types[t], 100, 68, where, ALL_NAN)};
    set_at(&o.a, 0, 3, 3, 0x1p-140);
    upload_sample(&o.a);
    assert_succeeds(kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, ON_QUEUE));
    download_sample(&o.c);
    assert_succeeds(kiln_gemm(kiln_real(0), o.a.view, o.b.view, kiln_real(0), o.c.view, ON_QUEUE));

    use_tuning(types[t], values, 0);
    kiln_statistics before = kiln_get_statistics();
    assert_succeeds(kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, ON_QUEUE));
    assert_sample(&o.c);
    /* A second program would mean that the one with images had failed. */
    kiln_statistics after = kiln_get_statistics();
    assert_int_equal(after.builds + after.disk_hits, before.builds + before.disk_hits + 1);
    free_operands(&o);
  }
}

static cl_uint references_to(cl_mem buffer) {
  cl_uint count = 0;
  clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
  return count;
}

/* Only glibc can. */
static void fill_freed_memory(int byte) {
#ifdef M_PERTURB
  mallopt(M_PERTURB, byte);
#endif
  (void)byte;
}

/* M_PERTURB passes over the few small blocks of each size that a thread keeps at hand. */
static void overwrite_small_freed_blocks(void) {
  enum { SIZES = 64, KEPT = 8 };
  void *blocks[SIZES * KEPT];
  for (size_t i = 0; i < COUNT_OF(blocks); i++) {
    size_t bytes = 16 * (1 + i / KEPT);
    blocks[i] = malloc(bytes);
    for (size_t byte = 0; byte < bytes; byte++)
      ((volatile char *)blocks[i])[byte] = 0;
  }
  for (size_t i = 0; i < COUNT_OF(blocks); i++)
    free(blocks[i]);
}

/* The launch waits until the call has returned. Freed memory is overwritten meanwhile, so that a use of it shows. */
static void images_last_as_long_as_their_work(void **state) {
  (void)state;
  skip_without_images();
  use_tuning(KILN_F32, (parameter_values){{32, 32, 8, 4, 4, 1, [TILE_IMAGES] = 1}}, 0);
  operands o = {make_matrix(INPUT, KILN_F32, 40, 24, (placement){0}, SMALL_INTEGERS),
                make_matrix(INPUT, KILN_F32, 24, 36, (placement){0}, SMALL_INTEGERS),
                make_matrix(OUTPUT, KILN_F32, 40, 36, (placement){0}, ALL_NAN)};
  cl_event gate = clCreateUserEvent(here.context, NULL);
  fill_freed_memory(0xa5);
  kiln_status status = kiln_gemm(kiln_real(1), o.a.view, o.b.view, kiln_real(0), o.c.view, here.queue, 1, &gate, NULL);
  fill_freed_memory(0);
  overwrite_small_freed_blocks();
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  assert_succeeds(status);
  expect_product(1, &o.a, &o.b, 0, &o.c, true);
  assert_sample(&o.c);

  /* An image holds its buffer, and on Mesa so does a kernel. A driver may take a moment to report complete work. */
  kiln_release_context(here.context);
  for (int waited_ms = 0; references_to(o.a.view.buffer) > 1 && waited_ms < 10000; waited_ms++)
    os_sleep(0.001);
  assert_int_equal(references_to(o.a.view.buffer), 1);
  free_operands(&o);
}

static bool gets_image(kiln_vector input, kiln_vector output) {
  routine r;
  routine_begin(&r, "test", KILN_F32, ON_QUEUE);
  routine_writes_vector(&r, KILN_OPERAND_Y, &output, KILN_F32, output.length);
  routine_reads_vector(&r, KILN_OPERAND_X, &input, KILN_F32, input.length);
  bool got = routine_image(&r, input.buffer, 16) != NULL;
  assert_int_equal(r.image_count, got);
  assert_succeeds(routine_end(&r));
  return got;
}

static void only_buffers_that_are_just_read_get_images(void **state) {
  (void)state;
  skip_without_images();
  parameter_values values = {{32, 32, 8, 4, 4, 1, [TILE_IMAGES] = 1}};
  use_tuning(KILN_F32, values, 0);
  sample x = make_vector(INPUT, KILN_F32, 64, (placement){0}, SMALL_INTEGERS);
  sample y = make_vector(OUTPUT, KILN_F32, 64, (placement){0}, SMALL_INTEGERS);
  assert_true(gets_image(vector_of(&x), vector_of(&y)));
  assert_false(gets_image(kiln_slice(vector_of(&y), 0, 32), kiln_slice(vector_of(&y), 32, 32)));
  use_tuning(KILN_F32, values, FEATURE_IMAGES);
  assert_false(gets_image(vector_of(&x), vector_of(&y)));
  free_sample(&x);
  free_sample(&y);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_sound_values_are_right),
      cmocka_unit_test(images_give_the_same_bits),
      cmocka_unit_test(images_last_as_long_as_their_work),
      cmocka_unit_test(only_buffers_that_are_just_read_get_images),
  };
  return RUN_TESTS(tests, argc, argv);
}
