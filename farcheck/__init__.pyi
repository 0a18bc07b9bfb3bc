# The public names. Type checkers read this file, and lazy_loader imports each name from it on first use.
from .commands.audit.run import audit as audit
from .commands.check.run import check as check
from .commands.prove.run import prove as prove
from .commands.prove.testing.claim_tests import claim as claim
from .impl.model.rays import outer_region as outer_region
from .impl.predictors.inactive.training import train_inactive_units as train_inactive_units
from .impl.predictors.inactive.units import add_inactive_units as add_inactive_units
from .impl.predictors.laplace import Laplace as Laplace
from .impl.predictors.loading import load as load
from .impl.predictors.point import MAP as MAP
from .impl.predictors.point import TemperatureScaling as TemperatureScaling
from .impl.predictors.tempering.predictor import DynamicTempering as DynamicTempering
from .readers.models import load_model as load_model
from .support.errors import InputError as InputError

__version__: str
