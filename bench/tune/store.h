/* Writes tunings and costs into a profile's file. */
#pragma once
#include "runtime/device.h"
#include <stdio.h>

/* Reads the device's profile, which may not exist yet. Quits if it is faulty, so that it is never overwritten. */
void open_store(const char *folder, device *d);

/* Replaces a section, or with null values removes it. The rest of the file stays as it is, comments included, and the
 * file is replaced in one step. */
void store_tuning(const char *folder, const device *d, tuning_key key, const parameter_values *values);

/* Replaces all the sections of costs, in the same way. */
void store_costs(const char *folder, const device *d, const measured_costs *costs);

void print_section(FILE *file, const tuning *t);
void print_costs(FILE *file, const measured_costs *costs);

/* As a profile has it: "tile f32 64x64x16/8x4". */
typedef struct {
  char text[128];
} label_words;

label_words label_text(cost_label label);
