from .files import read as read
from .files import read_instance as read_instance
from .instance import Instance as Instance
from .instance import Tour as Tour
from .tsplib import read_tour as read_tour
