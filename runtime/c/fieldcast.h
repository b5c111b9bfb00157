/* The fieldcast runtime for C99 and later: guarded evaluation of published artifacts.
 *
 * No exception leaves a call. Any call but fieldcast_close may come from any thread. Calls on one
 * handle take turns, so for speed give each thread its own fieldcast_copy. fieldcast_predict,
 * fieldcast_step and fieldcast_read allocate nothing. */
#ifndef FIELDCAST_H
#define FIELDCAST_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct fieldcast_model fieldcast_model;

typedef enum {
  FIELDCAST_OK = 0,
  FIELDCAST_UNCERTAIN = 1, /* Answered, but not to be relied on. See fieldcast_reason. */
  FIELDCAST_REFUSED = 2,   /* Outside the validity domain. Every estimate is NaN. */
  FIELDCAST_ERROR = 3      /* A bad call. See fieldcast_error. */
} fieldcast_status;

/* `low` to `high` is a 95% interval. */
typedef struct {
  double mean, sd, low, high;
} fieldcast_estimate;

/* The two standard deviations whose squares add up to that of `sd`: of the artifact against its
 * full model, and of that against the converged value. `mesh` is NaN if it was never studied. */
typedef struct {
  double model, mesh;
} fieldcast_parts;

typedef struct {
  const char* name;
  const char* unit;
  double low, high, nominal; /* NaN for an output. */
} fieldcast_variable;

const char* fieldcast_version(void);
/* Why this thread's last failed call failed. It lasts until the thread's next failure. */
const char* fieldcast_error(void);

/* `artifact` is a .fcast file, or NAME or NAME@VERSION in `store`, which may be NULL for the
 * default one. Both give NULL on failure. A copy shares the model, and may outlive the original. */
fieldcast_model* fieldcast_open(const char* artifact, const char* store);
fieldcast_model* fieldcast_copy(const fieldcast_model* model);
void fieldcast_close(fieldcast_model* model);

/* The arrays last as long as the handle. A steady model has a state of size zero. */
size_t fieldcast_input_count(const fieldcast_model* model);
size_t fieldcast_output_count(const fieldcast_model* model);
size_t fieldcast_state_size(const fieldcast_model* model);
const fieldcast_variable* fieldcast_inputs(const fieldcast_model* model);
const fieldcast_variable* fieldcast_outputs(const fieldcast_model* model);
const double* fieldcast_initial_state(const fieldcast_model* model);

/* One estimate for each output. A model with a state answers in its initial one. */
fieldcast_status fieldcast_predict(fieldcast_model* model, const double* inputs,
                                   fieldcast_estimate* estimates);
/* `count` points, row after row, on `threads` threads (0: one for each core). Gives the worst of
 * the `statuses`. */
fieldcast_status fieldcast_predict_many(const fieldcast_model* model, size_t count,
                                        const double* inputs, fieldcast_estimate* estimates,
                                        fieldcast_status* statuses, int threads);

/* The state is the caller's own array: copy it to save it, and overwrite it to set it. A step
 * holds the inputs, and a refused one leaves the state as it was. */
fieldcast_status fieldcast_step(fieldcast_model* model, double* state, const double* inputs,
                                double seconds);
fieldcast_status fieldcast_read(fieldcast_model* model, const double* state, const double* inputs,
                                fieldcast_estimate* estimates);

/* The same three calls, which also fill `parts` as they fill `estimates`, unless it is NULL. */
fieldcast_status fieldcast_predict_parts(fieldcast_model* model, const double* inputs,
                                         fieldcast_estimate* estimates, fieldcast_parts* parts);
fieldcast_status fieldcast_predict_many_parts(const fieldcast_model* model, size_t count,
                                              const double* inputs, fieldcast_estimate* estimates,
                                              fieldcast_parts* parts, fieldcast_status* statuses,
                                              int threads);
fieldcast_status fieldcast_read_parts(fieldcast_model* model, const double* state,
                                      const double* inputs, fieldcast_estimate* estimates,
                                      fieldcast_parts* parts);

/* Why this thread's last predict, step or read was not ok, if that was on `model`; else "". It
 * lasts until the thread asks again. */
const char* fieldcast_reason(const fieldcast_model* model);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
