"""Small GDML files for the tests of the audit and the sensors."""

import itertools

NUMBERS = itertools.count()
WATER = {"RINDEX": 1.33, "ABSLENGTH": 2e4, "RAYLEIGH": 5e4}
MATERIALS = {"Air": {"RINDEX": 1}, "Water": WATER, "Glass": {"RINDEX": 1.5, "ABSLENGTH": 1e3}, "Steel": {}}
CATHODE = {"REFLECTIVITY": 0, "EFFICIENCY": 1}
TAG = '<auxiliary auxtype="SensDet" auxvalue="PhotonDetector"/>'


def box(name, x, y=None, z=None):
    return f'<box name="{name}" x="{x}" y="{y or x}" z="{z or x}"/>'


def place(volume, x=0, y=0, z=0, name="", copy=0, turn=0):
    n = next(NUMBERS)
    return (
        f'<physvol name="{name or f"p{n}"}" copynumber="{copy}"><volumeref ref="{volume}"/>'
        f'<position name="at{n}" x="{x}" y="{y}" z="{z}"/><rotation name="by{n}" z="{turn}" unit="deg"/></physvol>'
    )


def volume(name, solid, material, content=""):
    return f'<volume name="{name}"><materialref ref="{material}"/><solidref ref="{solid}"/>{content}</volume>'


def skin(surface, name):
    return f'<skinsurface name="on{name}" surfaceproperty="{surface}"><volumeref ref="{name}"/></skinsurface>'


def border(surface, first, second):
    refs = f'<physvolref ref="{first}"/><physvolref ref="{second}"/>'
    return f'<bordersurface name="{first}_{second}" surfaceproperty="{surface}">{refs}</bordersurface>'


def write(path, inside, volumes="", solids="", attached="", materials=None, surfaces=None, extra=""):
    """A 1 m tank of water at x = 1000 mm, holding `inside`. The solid 'cube' is 100 mm wide.

    A property is a constant, or the text of a table. A surface's keys in lower case are its attributes.
    """
    matrices = []

    def properties(values):
        text = ""
        for name, value in values.items():
            if name.isupper():
                table = value if isinstance(value, str) else f"1*eV {value} 6*eV {value}"
                matrices.append(f'<matrix name="m{len(matrices)}" coldim="2" values="{table}"/>')
                text += f'<property name="{name}" ref="m{len(matrices) - 1}"/>'
        return text

    stuff = "\n".join(
        f'<material name="{name}" Z="1">{properties(values)}<D value="{0.001 if name == "Air" else 1}"/></material>'
        for name, values in (MATERIALS | (materials or {})).items()
    )
    for name, values in (surfaces or {}).items():
        settings = {"model": "unified", "finish": "polished", "type": "dielectric_metal"} | values
        attributes = " ".join(f'{key}="{value}"' for key, value in settings.items() if key.islower())
        solids += f'<opticalsurface name="{name}" {attributes}>{properties(values)}</opticalsurface>'
    tank = volume("Tank", "tank", "Water", inside)
    world = volume("World", "world", "Air", place("Tank", x=1000, name="tank"))
    path.write_text(
        f"<gdml>\n<define>{''.join(matrices)}</define>\n<materials>\n{stuff}</materials>\n"
        f"<solids>{box('world', 4000)}{box('tank', 1000)}{box('cube', 100)}{solids}</solids>\n"
        f"<structure>{volumes}{tank}{world}{attached}</structure>{extra}\n"
        '<setup name="Default" version="1"><world ref="World"/></setup></gdml>',
        encoding="utf-8",
    )
    return path
