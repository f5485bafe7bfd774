#include "progress.h"
#include "os/tools.h"

void show_bar(const char *title, int done, int total) {
  static const char bar[] = "##############################";
  if (!os_is_terminal(stdout) || total == 0)
    return;
  int width = (int)sizeof bar - 1;
  printf("%s [%-*.*s] %d of %d\033[K\r", title, width, width * done / total, bar, done, total);
  fflush(stdout);
}

void erase_bar(void) {
  if (os_is_terminal(stdout))
    fputs("\033[K", stdout);
}
