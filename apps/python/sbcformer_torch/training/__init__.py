"""./run train: trains the module on a folder of photos, one subfolder a class."""


class TrainingError(Exception):
    """A problem that the user can put right, shown without a traceback."""
