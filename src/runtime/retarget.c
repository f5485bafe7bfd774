#include "retarget.h"
#include <string.h>

static const char comment_mark[] = "//@";
static const char target[] = ".target sm_90";

bool retarget_to_sm90a(char *ptx) {
  char *directive = strstr(ptx, target);
  /* The text opens with a comment, which gives up a character to make room for the longer name. */
  if (!directive || strncmp(ptx, "//\n//", strlen("//\n//")) != 0)
    return false;
  char *end = directive + strlen(target);
  if (*end != 'a') {
    memmove(ptx + 2, ptx + 3, (size_t)(end - ptx - 3));
    end[-1] = 'a';
  }
  for (char *mark = strstr(end, comment_mark); mark; mark = strstr(mark, comment_mark))
    memset(mark, ' ', strlen(comment_mark));
  return true;
}
