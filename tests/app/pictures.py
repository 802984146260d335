"""A small detector whose every part lies at a known place in the picture, and a reader for PNG."""

import struct
import zlib

import numpy as np

# Seen along +y, with x to the right and z up: four sensors on the far wall of a water box, a lead ball in front of that
# wall, and a film 1 um thick across x = 100.
SENSORS = {10: (-300, 300), 11: (300, 300), 12: (-300, -300), 13: (300, -300)}
TILES = "".join(
    f'<physvol copynumber="{n}"><volumeref ref="Tile"/><position x="{x}" y="450" z="{z}"/></physvol>'
    for n, (x, z) in SENSORS.items()
)
GDML = f"""<gdml>
<define>
  <matrix name="index" coldim="2" values="1*eV 1.33 6*eV 1.33"/>
  <matrix name="length" coldim="2" values="1*eV 3000 6*eV 3000"/>
  <matrix name="one" coldim="2" values="1*eV 1 6*eV 1"/>
  <matrix name="zero" coldim="2" values="1*eV 0 6*eV 0"/>
</define>
<materials>
  <material name="Water" Z="8"><property name="RINDEX" ref="index"/><property name="ABSLENGTH" ref="length"/>
    <D value="1"/><atom value="16"/></material>
</materials>
<solids>
  <box name="world" x="2000" y="2000" z="2000"/><box name="tank" x="1000" y="1000" z="1000"/>
  <box name="tile" x="200" y="20" z="200"/><orb name="ball" r="80"/><box name="film" x="0.001" y="100" z="100"/>
  <opticalsurface name="Cathode" model="unified" finish="polished" type="dielectric_metal" value="0">
    <property name="REFLECTIVITY" ref="zero"/><property name="EFFICIENCY" ref="one"/></opticalsurface>
</solids>
<structure>
  <volume name="Tile"><materialref ref="G4_Si"/><solidref ref="tile"/></volume>
  <volume name="Ball"><materialref ref="G4_Pb"/><solidref ref="ball"/></volume>
  <volume name="Film"><materialref ref="G4_Al"/><solidref ref="film"/></volume>
  <volume name="Tank"><materialref ref="Water"/><solidref ref="tank"/>
    {TILES}
    <physvol><volumeref ref="Ball"/><position y="300"/></physvol>
    <physvol><volumeref ref="Film"/><position x="100" z="-300"/></physvol>
  </volume>
  <volume name="World"><materialref ref="G4_AIR"/><solidref ref="world"/>
    <physvol><volumeref ref="Tank"/></physvol></volume>
  <skinsurface name="skin" surfaceproperty="Cathode"><volumeref ref="Tile"/></skinsurface>
</structure>
<setup name="Default" version="1"><world ref="World"/></setup>
</gdml>
"""

HEIGHT_MM = 1200  # what the picture takes in, from top to bottom
SETUP = """geometry = "box.gdml"
[[source]]
kind = "point"
position = [200, 0, 150]
wavelength = 540
count = 20000
[view]
time = 1.0
[view.camera]
target = [0, 0, 0]
distance = 600
field_deg = 90
azimuth_deg = -90
elevation_deg = 0
orthographic = true
"""


def write_box(folder):
    (folder / "box.gdml").write_text(GDML)
    (folder / "box.toml").write_text(SETUP)


def read_png(file):
    """An array of rows, columns and RGB."""
    data = file.read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert (depth, kind) == (8, 2)
    packed, at = b"", 8
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).astype(int)
    filters, deltas = rows[:, 0], rows[:, 1:].reshape(height, width, 3)

    # A pixel is predicted from those left of it and above it, so each antidiagonal can be undone at once.
    out = np.zeros((height + 1, width + 1, 3), int)
    for diagonal in range(width + height - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        left, up, corner = out[y + 1, x], out[y, x + 1], out[y, x]
        nearest = np.argmin([abs(up - corner), abs(left - corner), abs(left + up - 2 * corner)], axis=0)
        guesses = [0 * left, left, up, (left + up) // 2, np.choose(nearest, [left, up, corner])]
        out[y + 1, x + 1] = (deltas[y, x] + np.choose(filters[y, None], guesses)) % 256
    return out[1:, 1:]
