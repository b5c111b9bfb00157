"""Other kriging codes, each with inputs scaled to the unit box and a standardised output."""

import subprocess
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openturns as ot
from cases import Array
from openturns import experimental
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from smt.surrogate_models import KRG

# Gives means and standard deviations.
Model = Callable[[Array], tuple[Array, Array]]
# Takes inputs, outputs and whether the outputs are noisy.
Fitter = Callable[[Array, Array, bool], Model]

warnings.simplefilter("ignore")
ot.Log.Show(ot.Log.NONE)


def fit_scikit_learn(x: Array, y: Array, noisy: bool, smoothness: float = np.inf) -> Model:
    lengths = (np.ones(x.shape[1]), (1e-2, 1e3))
    shape = kernels.RBF(*lengths) if smoothness == np.inf else kernels.Matern(*lengths, smoothness)
    kernel = kernels.ConstantKernel(1.0, (1e-3, 1e5)) * shape
    if noisy:
        kernel += kernels.WhiteKernel(1e-2, (1e-10, 1))
    model = GaussianProcessRegressor(kernel, n_restarts_optimizer=2, random_state=0).fit(x, y)
    return lambda points: model.predict(points, return_std=True)


def fit_scikit_learn_matern(x: Array, y: Array, noisy: bool) -> Model:
    return fit_scikit_learn(x, y, noisy, 2.5)


def fit_smt(x: Array, y: Array, noisy: bool) -> Model:
    model = KRG(print_global=False, eval_noise=noisy, n_start=10 if len(y) < 200 else 1)
    model.set_training_values(x, y)
    model.train()
    return lambda points: (
        model.predict_values(points).ravel(),
        np.sqrt(model.predict_variances(points).ravel()),
    )


def fit_openturns(x: Array, y: Array, noisy: bool) -> Model:
    covariance = ot.MaternModel([1.0] * x.shape[1], [1.0], 2.5)
    if noisy:
        covariance.setNuggetFactor(1e-2)
        covariance.activateNuggetFactor(True)
    basis = ot.ConstantBasisFactory(x.shape[1]).build()
    # Longer length scales and a better optimiser than its defaults, where that is affordable.
    longest, optimiser = (100.0, "TNC") if len(y) < 200 else (2.0, "Cobyla")
    ot.ResourceMap.SetAsScalar("GaussianProcessFitter-OptimizationUpperBoundScaleFactor", longest)
    ot.ResourceMap.SetAsString("GaussianProcessFitter-DefaultOptimizationAlgorithm", optimiser)
    fitter = experimental.GaussianProcessFitter(
        ot.Sample(x), ot.Sample(y[:, None]), covariance, basis
    )
    fitter.run()
    regression = experimental.GaussianProcessRegression(fitter.getResult())
    regression.run()
    result = regression.getResult()
    mean, spread = result.getMetaModel(), experimental.GaussianProcessConditionalCovariance(result)
    return lambda points: (
        np.ravel(mean(points)),
        np.sqrt(np.abs(np.ravel(spread.getConditionalMarginalVariance(ot.Sample(points))))),
    )


DAKOTA_INPUT = """
method list_parameter_study import_points_file 'test.dat' freeform output silent
model surrogate global gaussian_process surfpack {nugget}
  import_build_points_file 'train.dat' freeform
  export_approx_points_file 'means.dat' freeform
  export_approx_variance_file 'variances.dat' freeform
environment output_precision 16
variables continuous_design {inputs} lower_bounds {inputs}*0 upper_bounds {inputs}*1
responses response_functions 1 no_gradients no_hessians
"""


def dakota_fitter(program: str) -> Fitter:
    """Dakota fits and predicts in one run, so all its work happens at the prediction."""

    def fit(x: Array, y: Array, noisy: bool) -> Model:
        def predict(points: Array) -> tuple[Array, Array]:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                np.savetxt(folder / "train.dat", np.column_stack([x, y]))
                np.savetxt(folder / "test.dat", points)
                nugget = "find_nugget 1" if noisy else ""
                (folder / "in").write_text(DAKOTA_INPUT.format(nugget=nugget, inputs=x.shape[1]))
                subprocess.run([program, "-i", "in"], cwd=folder, check=True, capture_output=True)
                means, variances = (
                    np.loadtxt((folder / file).read_text().splitlines()[-len(points) :])[:, -1]
                    for file in ("means.dat", "variances.dat")
                )
                return means, np.sqrt(np.abs(variances))

        return predict

    return fit


def fitters(dakota: str) -> dict[str, Fitter]:
    return {
        "scikit-learn": fit_scikit_learn,
        "scikit-learn Matern": fit_scikit_learn_matern,
        "SMT": fit_smt,
        "OpenTURNS": fit_openturns,
        "Dakota": dakota_fitter(dakota),
    }
