/* A progress bar on the last line of a terminal. It prints nothing to a file or a pipe. */
#pragma once

void show_bar(const char *title, int done, int total);
void erase_bar(void);
