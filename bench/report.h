/* The table, or CSV. In CSV mode everything but the records goes to standard error. */
#pragma once
#include "plan.h"
#include <stdio.h>

void report_begin(const char *device, bool csv);

/* Shown on a terminal until the row is reported. */
void report_progress(const row *r, int number, int count);

void report_row(const row *r);

/* Where all but CSV goes, and a row as a line of the table there. */
FILE *report_notes(void);
void report_line(const row *r);
