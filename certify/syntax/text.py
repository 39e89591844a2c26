def render(node):
    return repr(node)


def show_type(type, notation=None):
    return repr(type)


def show(term, notation=None):
    return repr(term)
