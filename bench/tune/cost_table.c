/* Writes fitted costs as C. */
#include "../quit.h"
#include "calibrate.h"
#include "gemm/costs/costs.h"
#include "gemm/engine.h"
#include "os/tools.h"

typedef struct {
  const device *device;
  const measured_costs *costs;
} source;

/* A cost that was not measured keeps its shipped value, so a run for one type changes that type alone. */
static void print_entry(FILE *file, const measured_costs *costs, cost_label label) {
  const labelled_cost *c = find_cost(costs->entries, costs->count, &label);
  if (!c && !(c = find_cost(h100_costs, h100_cost_count, &label)))
    return;
  bool is_packing = labels_packing(&label);
  fprintf(file, "    {{\"%s\", \"%s\", {", label.engine, label.table);
  for (int i = 0; i < (is_packing ? 1 : LABEL_SIZES); i++)
    fprintf(file, "%s%d", i ? ", " : "", label.size[i]);
  fprintf(file, "}}, .%s = {", is_packing ? "packing" : "tiling");
  const char *const *names = names_of_values(&label);
  for (int i = 0; names[i]; i++)
    fprintf(file, "%s.%s = %d", i ? ", " : "", names[i], c->values[i]);
  fputs("}},\n", file);
}

static void print_table(FILE *file, void *data) {
  const source *s = data;
  const char *driver = strchr(s->device->versions, '\n');
  driver = driver ? driver + 1 : "";
  fprintf(file,
          "/* Written by kiln-tune --table, on the %s with driver %.*s. */\n"
          "#include \"costs.h\"\n\n// clang-format off\nconst labelled_cost h100_costs[] = {\n",
          s->device->name, (int)strcspn(driver, "\n"), driver);
  for (const gemm_engine *const *e = gemm_engines; *e; e++)
    for (const tiling_table *table = (*e)->tables; table && table->name; table++) {
      for (int i = 0; i < table->count; i++)
        print_entry(file, s->costs, label_of((*e)->name, table, &table->tilings[i]));
      print_entry(file, s->costs, label_of((*e)->name, table, NULL));
    }
  fputs("};\n// clang-format on\n\nconst int h100_cost_count = COUNT_OF(h100_costs);\n", file);
}

void write_cost_table(const char *path, const device *d, const measured_costs *costs) {
  quit_on_error(os_rewrite_file(path, print_table, &(source){d, costs}), "cannot write", path);
}
