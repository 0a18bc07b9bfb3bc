from .frequencies.measures import frequency as frequency
from .protocol import load_implementation as load_implementation
from .replaying import replay as replay
from .run import check_claim as check_claim
