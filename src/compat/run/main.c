/* kiln-run: starts a program with the two compatibility libraries preloaded.
 *
 * The libraries are found from this program's real path, so an installed tree can be moved or linked to. */
#include "os/tools.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As env(1) has them. */
enum { OWN_FAILURE = 125, CANNOT_RUN = 126, NOT_FOUND = 127 };

static const char USAGE[] = "usage: kiln-run [--report] [--] PROGRAM [ARGUMENT...]\n"
                            "Runs PROGRAM with Kiln in place of CLBlast, and in front of its BLAS and LAPACK.\n"
                            "\n"
                            "  --report   at exit, print which BLAS and LAPACK calls ran where, and their times\n"
                            "  --version  print the version\n"
                            "  --help     print this\n"
                            "\n"
                            "KILN_OFFLOAD (auto, always or never) and KILN_DEVICE choose where calls run.\n"
                            "\n"
                            "Examples:\n"
                            "  kiln-run python script.py                NumPy's and SciPy's large calls on the device\n"
                            "  kiln-run --report ./solver input.dat     and a table of where each call ran\n"
                            "  KILN_OFFLOAD=always kiln-run ./solver    small calls too, even where that is slower\n"
                            "  mpirun -n 8 kiln-run ./solver            a device for each rank, in turn\n";

static _Noreturn void fail(int status, const char *subject, const char *problem) {
  fprintf(stderr, "kiln-run: %s: %s\n", subject, problem);
  exit(status);
}

/* Joins two items of a list that colons separate. An empty one is left out, since it would mean the working folder. */
static void set_list(const char *variable, const char *first, const char *second) {
  char *list;
  bool has_both = first && *first && second && *second;
  if (asprintf(&list, "%s%s%s", first ? first : "", has_both ? ":" : "", second ? second : "") < 0 ||
      setenv(variable, list, 1))
    fail(OWN_FAILURE, variable, strerror(errno));
  free(list);
}

static void add_to_search_path(const char *folder) { set_list("LD_LIBRARY_PATH", folder, getenv("LD_LIBRARY_PATH")); }

/* `relative` leads from this program's folder to the library's. With `is_searched_for`, that folder also goes on
 * LD_LIBRARY_PATH. */
static void preload(const char *relative, const char *file, bool is_searched_for) {
  char self[OS_PATH_SIZE], folder[OS_PATH_SIZE], path[2 * OS_PATH_SIZE];
  int error = os_own_program(self);
  if (error)
    fail(OWN_FAILURE, "cannot find its own file", strerror(error));
  *strrchr(self, '/') = '\0';
  snprintf(path, sizeof path, "%s/%s", self, relative);
  if (!realpath(path, folder))
    fail(OWN_FAILURE, path, strerror(errno));
  snprintf(path, sizeof path, "%s/%s", folder, file);
  if (access(path, R_OK))
    fail(OWN_FAILURE, path, strerror(errno));
  if (strpbrk(folder, ":;"))
    fail(OWN_FAILURE, folder, "the dynamic linker cannot take a path with a colon or a semicolon");

  /* A space separates the items of LD_PRELOAD, but not those of LD_LIBRARY_PATH. */
  bool has_space = strchr(folder, ' ');
  if (has_space || is_searched_for)
    add_to_search_path(folder);
  /* The user's own preloads stay first, as a sanitizer's runtime demands. */
  set_list("LD_PRELOAD", getenv("LD_PRELOAD"), has_space ? file : path);
}

int main(int argc, char **argv) {
  int first = 1;
  while (first < argc && argv[first][0] == '-') {
    const char *option = argv[first++];
    if (!strcmp(option, "--"))
      break;
    if (!strcmp(option, "--help") || !strcmp(option, "-h"))
      return fputs(USAGE, stdout) == EOF;
    if (!strcmp(option, "--version"))
      return puts("kiln-run " KILN_VERSION) == EOF;
    if (strcmp(option, "--report") != 0)
      fail(OWN_FAILURE, option, "unknown option; see kiln-run --help");
    char process[16]; /* exec keeps the process ID, by which the library tells the program from its children */
    snprintf(process, sizeof process, "%d", getpid());
    os_set_variable("KILN_REPORT", process);
  }
  if (first == argc) {
    fputs(USAGE, stderr);
    return OWN_FAILURE;
  }
  preload(KILN_BIN_TO_LIB, KILN_BLAS_FILE, false);
  /* The preload wins over a program's RPATH, and the search path serves one that opens libclblast.so by itself. */
  preload(KILN_BIN_TO_LIB "/kiln", KILN_CLBLAST_FILE, true);
  execvp(argv[first], argv + first);
  fail(errno == ENOENT ? NOT_FOUND : CANNOT_RUN, argv[first], strerror(errno));
}
