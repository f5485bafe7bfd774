/* kiln-run --report: counts of calls and their times, printed at exit. */
#pragma once

typedef enum { ON_DEVICE, ON_HOST } call_place;

void count_call(int symbol, call_place place, double seconds);

/* Time that went into opening and measuring the device, or into work that the host then did again. */
void count_overhead(double seconds);

void name_device_in_report(const char *name);
