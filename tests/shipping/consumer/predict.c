/* predict ARTIFACT A B: the first output of a model with two inputs. */
#include <fieldcast.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  fieldcast_model* model = argc == 4 ? fieldcast_open(argv[1], NULL) : NULL;
  if (!model || fieldcast_input_count(model) != 2 || fieldcast_output_count(model) != 1) {
    fprintf(stderr, "%s\n", fieldcast_error());
    return 2;
  }
  const double inputs[] = {atof(argv[2]), atof(argv[3])};
  fieldcast_estimate estimate;
  if (fieldcast_predict(model, inputs, &estimate) == FIELDCAST_REFUSED)
    printf("refused: %s\n", fieldcast_reason(model));
  else
    printf("%s = %.7f\n", fieldcast_outputs(model)[0].name, estimate.mean);
  fieldcast_close(model);
  return 0;
}
