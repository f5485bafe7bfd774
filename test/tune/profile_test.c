/* Reading profiles, however they were typed. */
#include "support/fixture.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADING "kiln profile 1\n"
#define TILE_SECTION HEADING "[gemm_tile f32 large]\n"

#define COSTS_SECTION HEADING "[costs tile f32 64x64x16/8x4]\n"

static profile parsed, expected;

static void assert_parses(const char *text, profile *result) {
  profile_fault fault;
  if (!parse_profile(text, strlen(text), &here.device, result, &fault))
    fail_msg("%s", fault.text);
}

static void format_version_1_opens_whole(void **state) {
  (void)state;
  size_t size;
  char *text = read_profile_text(VERSION_1, &size);
  assert_non_null(text);
  assert_parses(text, &parsed);
  free(text);
  static const struct {
    const char *family, *shape_class;
    kiln_type type;
    parameter_values values;
  } sections[] = {{"gemm_tile", "large", KILN_F32, {{64, 128, 16, 8, 4, 1, 1}}},
                  {"gemm_wgmma", "tall", KILN_F16, {{64, 128}}},
                  {"gemm_mma", "small", KILN_C64, {{32, 32}}}};
  assert_int_equal(parsed.count, COUNT_OF(sections));
  for (int i = 0; i < parsed.count; i++) {
    tuning_key key = parsed.tunings[i].key;
    assert_string_equal(key.family->name, sections[i].family);
    assert_string_equal(key.family->classes[key.shape_class].name, sections[i].shape_class);
    assert_int_equal(key.type, sections[i].type);
    assert_memory_equal(&parsed.tunings[i].values, &sections[i].values, sizeof(parameter_values));
  }
}

static void an_edited_profile_reads_as_a_clean_one(void **state) {
  (void)state;
  static const char *const texts[] = {
      "kiln profile 1\r\n[gemm_tile f32 large]\r\nrows = 64\r\nimages = 1\r\n",
      "kiln profile 1\r[gemm_tile f32 large]\rrows = 64\rimages = 1",
      "\xef\xbb\xbf\n\n  Kiln\tPROFILE  1  \n\n[ GEMM_Tile  F32\tLarge ]\n\n\tImages=1\n  ROWS   =64  \n\n",
      "# mine\nkiln profile 1 # version\n[gemm_tile f32 large]# = [\n#rows = 7\nrows = +64#\nimages = 01\n# end",
  };
  assert_parses(TILE_SECTION "rows = 64\nimages = 1\n", &expected);
  assert_int_equal(expected.tunings[0].values.of[0], 64);
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    assert_parses(texts[i], &parsed);
    assert_int_equal(parsed.count, 1);
    assert_true(same_key(parsed.tunings[0].key, expected.tunings[0].key));
    assert_memory_equal(&parsed.tunings[0].values, &expected.tunings[0].values, sizeof(parameter_values));
  }
  assert_parses("\n# nothing yet\n", &parsed);
  assert_int_equal(parsed.count, 0);
}

static void costs_are_read_whatever_tiling_they_name(void **state) {
  (void)state;
  assert_parses(TILE_SECTION "rows = 64\n[ Costs  Device ]\r\ngigabytes_per_second=900\r\nlaunch = 7000\r\n"
                             "[costs RETIRED F32 48X64x16/3x4] # from another release\nstep = 1\ntile = "
                             "2\nTILE_LATENCY = 4\nstep_latency = 3\n"
                             "[costs mma f64 Packing]\nfixed = 5\nper_mib = 0\n[gemm_tile f64 large]\nimages = 1\n",
                &parsed);
  static const labelled_cost costs[] = {{{"retired", "f32", {48, 64, 16, 3, 4}}, .tiling = {1, 2, 3, 4}},
                                        {{"mma", "f64", {0}}, .values = {5, 0}}};
  assert_int_equal(parsed.costs.count, COUNT_OF(costs));
  assert_memory_equal(parsed.costs.entries, costs, sizeof costs);
  assert_int_equal(parsed.costs.device.launch, 7000);
  assert_int_equal(parsed.costs.device.gigabytes_per_second, 900);
  assert_int_equal(parsed.count, 2);
  assert_int_equal(parsed.tunings[0].values.of[0], 64);
}

static void a_faulty_profile_is_set_aside_with_its_line(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"rows = 64\n", "line 1: a profile starts with"},
      {"kiln profile 2\n", "line 1: this Kiln reads version 1, not 2"},
      {HEADING "rows = 64\n", "line 2: expected a [section]"},
      {HEADING "[gemm_tile f33 large]\n", "line 2: a section is"},
      {HEADING "[gemm_tile f32 large\n", "line 2: a section is"},
      {TILE_SECTION "[gemm_tile F32 large]\n", "line 3: the section is there twice"},
      {TILE_SECTION "rows 64\n", "line 3: expected"},
      {TILE_SECTION "rows = 64 -DX\n", "line 3: expected"},
      {TILE_SECTION "rose = 64\n", "line 3: gemm_tile has no parameter rose"},
      {TILE_SECTION "rows = 64\nrows = 64\n", "line 4: rows is there twice"},
      {TILE_SECTION "\r\nrows = 48\n", "line 4: rows is 48; it takes a power of two from 8 to 256"},
      {TILE_SECTION "rows = 4294967360\n", "line 3: rows is 4294967360"},
      {TILE_SECTION "rows = 64.5\n", "line 3: rows is 64.5"},
      {TILE_SECTION "images = on\n", "line 3: images is on"},
      {TILE_SECTION "rows = 8\nitem_rows = 8\n", "line 2: a team must have"},
      {TILE_SECTION "rows = 8\nitem_rows = 16\n", "line 2: a team must have"},
      {HEADING "[gemm_wgmma f32 large]\nrows = 16\n[gemm_mma f32 large]\n", "line 2: the engine has no tiling"},
      {HEADING "[costs tile f32 64x64x16]\n", "line 2: a section of costs is like"},
      {HEADING "[costs tile f32 0x64x16/8x4]\n", "line 2: a section of costs is like"},
      {HEADING "[costs an-engine-of-long-name f32 packing]\n", "line 2: a section of costs is like"},
      {COSTS_SECTION "step = 5\n", "line 2: the section lacks tile"},
      {COSTS_SECTION "step = 0\n", "line 3: step is 0; it takes a whole number from 1 to"},
      {COSTS_SECTION "rows = 64\n", "line 3: the section has no cost rows"},
      {HEADING "[costs device]\ngigabytes_per_second = 0\n", "line 3: gigabytes_per_second is 0"},
      {HEADING "[costs mma f64 packing]\nfixed = 1\nper_mib = 1\n[costs MMA f64 packing]\n",
       "line 5: the section is there twice"},
  };
  profile_fault fault;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_false(parse_profile(cases[i][0], strlen(cases[i][0]), &here.device, &parsed, &fault));
    assert_int_equal(parsed.count + parsed.costs.count, 0);
    if (!strstr(fault.text, cases[i][1]))
      fail_msg("expected \"%s\", got \"%s\"", cases[i][1], fault.text);
  }
  assert_false(parse_profile("k\0i\0", 4, &here.device, &parsed, &fault));
  assert_non_null(strstr(fault.text, "not UTF-8"));
}

static void every_default_is_sound(void **state) {
  (void)state;
  void (*const disguises[])(device *) = {NULL, as_gpu, as_bare_gpu};
  for (size_t d = 0; d < COUNT_OF(disguises); d++) {
    use_fixture(disguises[d]);
    for (const tunable_family *const *f = tunable_families; *f; f++)
      for (kiln_type type = KILN_F16; type <= KILN_C64; type++)
        for (int c = 0; c < class_count(*f); c++) {
          tuning t = {{*f, type, c}, (*f)->defaults(&here.device, type, c)};
          if ((*f)->applies(&here.device, type) && !tuning_is_sound(&t))
            fail_msg("%s %s %s", (*f)->name, type_name(type), (*f)->classes[c].name);
        }
  }
}

static void a_device_loads_the_file_of_its_name(void **state) {
  (void)state;
  static device d;
  char folder[] = "profiles-XXXXXX", path[PATH_MAX];
  assert_non_null(mkdtemp(folder));
  d = here.device;
  strcpy(d.name, " ../Big(R) GPU/2 ");
  profile_path(path, folder, &d);
  assert_string_equal(path + strlen(folder), "/big-r-gpu-2.profile");
  assert_true(load_profile(folder, &d));
  assert_int_equal(d.profile.count, 0);

  FILE *file = fopen(path, "w");
  fputs(TILE_SECTION "images = 1\n", file);
  fflush(file);
  assert_true(load_profile(folder, &d));
  assert_int_equal(d.profile.count, 1);
  fputs("depth = 3\n", file);
  fclose(file);
  assert_true(load_profile(folder, &d));
  assert_int_equal(d.profile.count, 0);
  unlink(path);
  rmdir(folder);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(format_version_1_opens_whole),
      cmocka_unit_test(an_edited_profile_reads_as_a_clean_one),
      cmocka_unit_test(costs_are_read_whatever_tiling_they_name),
      cmocka_unit_test(a_faulty_profile_is_set_aside_with_its_line),
      cmocka_unit_test(every_default_is_sound),
      cmocka_unit_test(a_device_loads_the_file_of_its_name),
  };
  return RUN_TESTS(tests, argc, argv);
}
