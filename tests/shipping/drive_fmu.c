/* The least of an FMI importer, for systems that have no Python. Its standard input gives, a line
 * each: the library, the FMI version, the token, the resources, and the counts of inputs and of
 * real outputs. Then come the inputs for each step. It prints the status and outputs after each. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define open_library(name) LoadLibraryA(name)
#define find_function GetProcAddress
#else
#include <dlfcn.h>
#define open_library(name) dlopen(name, RTLD_NOW)
#define find_function dlsym
#endif

typedef void* Instantiate2(const char*, int, const char*, const char*, void*, int, int);
typedef void* Instantiate3(const char*, const char*, const char*, char, char, char, char, void*,
                           size_t, void*, void*, void*);
typedef int Access(void*, const unsigned*, size_t, void*, size_t);
typedef int Step(void*, double, double, char, char*, char*, char*, double*);

enum { status_reference = 1, first_input = 5, most_variables = 4096 };

static char* next_line(void) {
  char* line = malloc(4096);
  if (fgets(line, 4096, stdin) == NULL) exit(2);
  line[strcspn(line, "\r\n")] = '\0';
  return line;
}

static void log_2(void* to, const char* name, int status, const char* kind, const char* format,
                  const char* text) {
  fprintf(stderr, "%s\n", text);
}
static void log_3(void* to, int status, const char* kind, const char* text) {
  log_2(to, "", status, kind, "%s", text);
}

int main(void) {
  void* library = (void*)open_library(next_line());
  if (library == NULL) return 3;
  const int is_old = atoi(next_line()) == 2;
  const char* token = next_line();
  const char* resources = next_line();
  const size_t inputs = atoi(next_line());
  const size_t outputs = atoi(next_line());
#define FMI(type, old, new) ((type*)find_function(library, is_old ? old : new))

  void* callbacks[5] = {(void*)log_2};
  void* fmu =
      is_old ? FMI(Instantiate2, "fmi2Instantiate", "")("a", 1, token, resources, callbacks, 0, 0)
             : FMI(Instantiate3, "", "fmi3InstantiateCoSimulation")(
                   "a", token, resources, 0, 0, 0, 0, NULL, 0, NULL, (void*)log_3, NULL);
  if (fmu == NULL) return 4;
  Access* set = FMI(Access, "fmi2SetReal", "fmi3SetFloat64");
  Access* get = FMI(Access, "fmi2GetReal", "fmi3GetFloat64");
  static unsigned references[most_variables];
  static double values[most_variables];
  for (unsigned i = 0; i < most_variables; ++i) references[i] = first_input + i;
  /* A bad call throws inside the library, and must come back as fmi2Error. */
  if (set(fmu, references + most_variables - 1, 1, values, 1) != 3) return 5;

  for (double time = 0;; time += 0.125) {
    for (size_t i = 0; i < inputs; ++i)
      if (scanf("%lf", &values[i]) != 1) return 0;
    set(fmu, references, inputs, values, inputs);
    char flag = 0;
    double reached = 0;
    FMI(Step, "fmi2DoStep", "fmi3DoStep")(fmu, time, 0.125, 1, &flag, &flag, &flag, &reached);
    int status = -1;
    FMI(Access, "fmi2GetInteger", "fmi3GetInt32")
    (fmu, (unsigned[]){status_reference}, 1, &status, 1);
    if (get(fmu, references + inputs, outputs, values, outputs) != 0) return 6;
    printf("%d", status);
    for (size_t i = 0; i < outputs; ++i) printf(" %.17g", values[i]);
    printf("\n");
  }
}
