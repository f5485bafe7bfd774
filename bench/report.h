/* The table, or CSV. In CSV mode everything but the records goes to standard error. */
#pragma once
#include "plan.h"

void report_begin(const char *device, bool csv);

/* Shown on a terminal until the row is reported. */
void report_progress(const row *r, int number, int count);

/* The first measurement is the subject's. */
void report_row(const row *r, const problem *p, const measurement *measurements, int count);
