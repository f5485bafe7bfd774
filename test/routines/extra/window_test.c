/* IM2COL, COL2IM and CONVGEMM, against their definitions and OpenBLAS's products. */
#include "support/level3.h"

typedef struct {
  kiln_window window;
  int64_t channels, filters;
  bool batched;
} trial;

/* An axis is its size, window, padding, stride and dilation. */
static const trial trials[] = {
    {{{16, 3, 1, 1, 1}, {16, 3, 1, 1, 1}, 0, {0}}, 8, 24, true},
    {{{13, 2, 0, 3, 2}, {21, 5, 3, 2, 1}, 1, {0}}, 3, 5, true},
    {{{40, 3, 4, 1, 3}, {37, 2, 0, 1, 1}, 1, {0}}, 5, 2, false},
    {{{6, 1, 0, 1, 1}, {9, 1, 0, 1, 1}, 0, {0}}, 7, 4, true},  /* the image is its own patches */
    {{{1, 1, 0, 1, 1}, {2, 3, 5, 4, 1}, 0, {0}}, 2, 3, false}, /* mostly padding */
    {{{0, 2, 1, 1, 1}, {4, 2, 0, 1, 1}, 0, {0}}, 2, 3, false}, /* only padding */
    {{{2, 3, 0, 2, 1}, {4, 2, 0, 1, 1}, 0, {0}}, 2, 3, false}, /* the window fits nowhere */
    {{{4, 2, 0, 1, 1}, {4, 2, 0, 1, 1}, 0, {0}}, 0, 3, false}, /* no channels */
};

static int64_t places_along(kiln_window_axis axis) {
  int64_t places = 0;
  while (places * axis.stride + (axis.window - 1) * axis.dilation < axis.size + 2 * axis.padding)
    places++;
  return places;
}

static int64_t pixel_along(kiln_window_axis axis, bool flipped, int64_t place, int64_t cell) {
  int64_t pixel = place * axis.stride + (flipped ? axis.window - 1 - cell : cell) * axis.dilation - axis.padding;
  return pixel < axis.size ? pixel : -1;
}

static int64_t cells_of(const kiln_window *w) { return w->height.window * w->width.window; }

/* The pixel behind an element of the patches, or -1 for the padding. */
static int64_t pixel_behind(const kiln_window *w, int64_t row, int64_t column) {
  int64_t cell = row % cells_of(w), across = max64(places_along(w->width), 1);
  int64_t y = pixel_along(w->height, w->flipped, column / across, cell / w->width.window);
  int64_t x = pixel_along(w->width, w->flipped, column % across, cell % w->width.window);
  return y < 0 || x < 0 ? -1 : y * w->width.size + x;
}

static sample make_image(role use, kiln_type type, const trial *t, filling fill) {
  return make_matrix(use, type, t->channels, t->window.height.size * t->window.width.size,
                     any_placement(use, t->batched), fill);
}

static sample make_patches(role use, kiln_type type, const trial *t, filling fill) {
  int64_t places = places_along(t->window.height) * places_along(t->window.width);
  return make_matrix(use, type, t->channels * cells_of(&t->window), places, any_placement(use, t->batched), fill);
}

static void expect_patches(const kiln_window *w, const sample *image, sample *patches) {
  for (int64_t member = 0; member < members_of(patches); member++)
    for (int64_t i = 0; i < patches->view.rows; i++)
      for (int64_t j = 0; j < patches->view.columns; j++) {
        int64_t pixel = pixel_behind(w, i, j);
        set_at(patches, member, i, j, pixel < 0 ? 0 : value_at(image, member, i / cells_of(w), pixel));
      }
}

static void check_im2col(kiln_type type, const trial *t) {
  sample image = make_image(INPUT, type, t, FULL_MANTISSA), patches = make_patches(OUTPUT, type, t, ALL_NAN);
  assert_succeeds(kiln_im2col(&t->window, image.view, patches.view, ON_QUEUE));
  expect_patches(&t->window, &image, &patches);
  assert_sample(&patches);
  FREE_SAMPLES(&image, &patches);
}

static void check_col2im(kiln_type type, const trial *t) {
  value beta = rounded(type, by_chance() ? 0 : 2 + I);
  sample patches = make_patches(INPUT, type, t, SMALL_INTEGERS);
  sample image = make_image(OUTPUT, type == KILN_BF16 ? KILN_F32 : type, t, beta == 0 ? ALL_NAN : SMALL_INTEGERS);
  assert_succeeds(kiln_col2im(&t->window, patches.view, scalar_of(beta), image.view, ON_QUEUE));
  for (int64_t member = 0; member < members_of(&image); member++) {
    for (int64_t i = 0; i < t->channels; i++)
      for (int64_t j = 0; j < image.view.columns; j++)
        set_at(&image, member, i, j, beta == 0 ? 0 : beta * value_at(&image, member, i, j));
    for (int64_t i = 0; i < patches.view.rows; i++)
      for (int64_t j = 0; j < patches.view.columns; j++) {
        int64_t channel = i / cells_of(&t->window), pixel = pixel_behind(&t->window, i, j);
        if (pixel >= 0)
          set_at(&image, member, channel, pixel,
                 value_at(&image, member, channel, pixel) + value_at(&patches, member, i, j));
      }
  }
  assert_sample(&image);
  FREE_SAMPLES(&image, &patches);
}

static void check_convgemm(kiln_type type, const trial *t) {
  sample image = make_image(INPUT, type, t, SMALL_INTEGERS), patches = make_patches(OUTPUT, type, t, ALL_NAN);
  sample filters = make_matrix(INPUT, type, t->filters, patches.view.rows, any_placement(INPUT, false), SMALL_INTEGERS);
  sample result = make_matrix(OUTPUT, type == KILN_BF16 ? KILN_F32 : type, t->filters, patches.view.columns,
                              any_placement(OUTPUT, t->batched), ALL_NAN);
  assert_succeeds(kiln_convgemm(&t->window, filters.view, image.view, result.view, ON_QUEUE));
  expect_patches(&t->window, &image, &patches);
  expect_product(1, &filters, &patches, 0, &result, true);
  assert_sample(&result);
  FREE_SAMPLES(&image, &patches, &filters, &result);
}

/* The image gets fewer lines, until its patches are small enough. */
static trial shrunk_trial(trial t) {
  kiln_window *w = &t.window;
  for (;; w->height.size /= 2) {
    int64_t longest = max64(w->height.size * w->width.size, places_along(w->height) * places_along(w->width));
    if (shrunk_matrix(t.channels * cells_of(w), longest).n == longest || w->height.size == 0)
      return t;
  }
}

static void check_trials(kiln_type type, size_t count, void (*check)(kiln_type type, const trial *t)) {
  if (!device_has(type))
    return;
  FOR_CASES (i, count) {
    trial t = shrunk_trial(trials[i]);
    describe_case("%s, trial %zu on a %s with %s", type_name(type), i, here.device.is_cpu ? "CPU" : "GPU",
                  forced_name());
    if (!forced_choice.engine || is_due(i))
      check(type, &t);
  }
}

static void gathers_and_scatters(void **state) {
  (void)state;
  for (size_t t = 0; t <= COUNT_OF(floating_types); t++) {
    use_fixture(t < COUNT_OF(floating_types) ? NULL : as_gpu);
    check_trials(floating_types[t % COUNT_OF(floating_types)], COUNT_OF(trials), check_im2col);
    check_trials(floating_types[t % COUNT_OF(floating_types)], COUNT_OF(trials), check_col2im);
  }
}

static void run_convolutions(kiln_type type, const void *data) {
  (void)data;
  check_trials(type, stands_in() ? 1 : COUNT_OF(trials), check_convgemm);
}

static void convolves_on_every_engine(void **state) {
  (void)state;
  for (size_t t = 0; t < COUNT_OF(floating_types); t++)
    for_each_engine(floating_types[t], floating_types[t] == KILN_F32 ? FIRST_VARIANT : NO_STAND_IN, run_convolutions,
                    NULL);
}

static void convolves_with_less_scratch(void **state) {
  (void)state;
  use_fixture(with_little_scratch);
  check_trials(KILN_F32, COUNT_OF(trials), check_convgemm);
  use_fixture(without_scratch);
  check_trials(KILN_C32, COUNT_OF(trials), check_convgemm);
}

static void bad_windows_are_named(void **state) {
  (void)state;
  const kiln_window_axis good = {4, 2, 0, 1, 1};
  const struct {
    kiln_window window;
    kiln_reason reason;
    kiln_operand operand;
    const char *text;
  } cases[] = {
      {{good, {4, 2, 0, 0, 1}, 0, {0}}, KILN_INVALID_VALUE, KILN_OPERAND_WINDOW, "width.stride of 0"},
      {{{4, 2, -1, 1, 1}, good, 0, {0}}, KILN_INVALID_VALUE, KILN_OPERAND_WINDOW, "height.padding of -1"},
      {{good, good, 2, {0}}, KILN_INVALID_VALUE, KILN_OPERAND_WINDOW, "flipped"},
      {{good, {4, 3, 0, 1, INT64_MAX}, 0, {0}}, KILN_SIZE_OVERFLOW, KILN_OPERAND_WINDOW, "overflow"},
      {{good, {4, 2, 1, 1, 1}, 0, {0}}, KILN_SIZE_MISMATCH, KILN_OPERAND_PATCHES, "expected 4 by 15"},
      {{good, {7, 2, 0, 2, 1}, 0, {0}}, KILN_SIZE_MISMATCH, KILN_OPERAND_IMAGE, "expected 1 by 28"},
  };
  sample image = make_matrix(INPUT, KILN_F32, 1, 16, (placement){0}, SMALL_INTEGERS);
  sample patches = make_matrix(OUTPUT, KILN_F32, 4, 9, (placement){0}, SMALL_INTEGERS);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(kiln_im2col(&cases[i].window, image.view, patches.view, ON_QUEUE), cases[i].reason, cases[i].operand,
                   cases[i].text);
  assert_refused(kiln_col2im(NULL, patches.view, kiln_real(1), image.view, ON_QUEUE), KILN_INVALID_VALUE,
                 KILN_OPERAND_WINDOW, "is null");
  assert_refused(
      kiln_convgemm(&(kiln_window){.height = good, .width = good}, image.view, image.view, patches.view, ON_QUEUE),
      KILN_SIZE_MISMATCH, KILN_OPERAND_FILTERS, "expected 4 by 4");
  assert_sample(&patches);
  FREE_SAMPLES(&image, &patches);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gathers_and_scatters),
      shared_test(convolves_on_every_engine),
      cmocka_unit_test(convolves_with_less_scratch),
      cmocka_unit_test(bad_windows_are_named),
  };
  return RUN_TESTS(tests, argc, argv);
}
