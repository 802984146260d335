"""Tables of numbers as people save them, read through `lucerna trace`."""

from pathlib import Path

import pytest

GDML = Path(__file__).resolve().parents[1] / "data" / "cell" / "cell.gdml"
NTUPLE = "#class tools::wcsv::ntuple\n#separator 44\n" + "".join(
    f"#column double {name}\n" for name in ("z", "y", "x", "dx", "dy", "dz")
)


@pytest.fixture
def trace(lucerna, tmp_path):
    def run(text, encoding="utf-8", status=0):
        (tmp_path / "rays.csv").write_bytes(text.encode(encoding))
        return lucerna("trace", GDML, "--rays", "rays.csv", "--max-crossings", 1, "--out", "out.csv", status=status)

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("0,0,12.5,0,0,1", "utf-8"),
        ("X;Y;Z;DX;DY;DZ\r\n0;0;12,5;0;0;1\r\n", "utf-8"),
        ("Relev\u00e9 \u00e0 20 \u00b0C\nx,y,z,dx,dy,dz\n0,0,12.5,0,0,1\n# \u00b5m\n", "cp1252"),
        ("Survey, 2 May\n\nz (cm),y,x,dx,dy,dz\n1.25,0,0,0,0,1\n", "utf-8-sig"),
        ("z,y,x,dx,dy,dz\ncm,mm,mm,-,-,-\n1.25,0,0,0,0,1\n", "utf-8"),
        ("z\ty\tx\tdx\tdy\tdz\n[m]\t[m]\t[m]\t\t\t\n0.0125\t0\t0\t0\t0\t1\n", "utf-8"),
        ("z,y,x,dx,dy,dz\n# upward, from the middle\n12.5,0,0,0,0,1\n", "utf-8"),
        ("z (cm),y,x,dx,dy,dz\n# 9,0,0,0,0,1\n1.25,0,0,0,0,1\n", "utf-8"),
        ("z (m),y,x,dx,dy,dz\n# taken, as ever, by A, B, C, D\n0.0125,0,0,0,0,1\n", "utf-8"),
        ("z/depth below top [cm],y,x,dx,dy,dz,z_inches\n9,0,0,0,0,1,0.492126\n", "utf-8"),
        (NTUPLE + "12.5,0,0,0,0,1\n", "utf-8"),
        ("# z y x dx dy dz\n# upward\n12.5 0 0 0 0 1  # the only one\n", "utf-8"),
    ],
)
def test_one_ray_written_in_many_ways(trace, tmp_path, text, encoding):
    trace(text, encoding)
    _, start, tile = (line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines())
    assert (start[2], tile[2]) == ("Tank", "Tile")
    assert float(tile[1]) == pytest.approx(77.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z,dx,dy,dz\n0,0,0,0,0,1\n#N/A,0,0,0,0,1\n", "rays.csv:3: column 'x' holds '#N/A'"),
        ("x,y,z,dx,dy,dz\n#DIV/0!,0,0,0,0,1\n", "rays.csv:2: column 'x' holds '#DIV/0!'"),
        ("x,y,z,dx,dy,dz\nabout 1,a,b,c,d,1\n0,0,0,0,0,1\n", "rays.csv:2: column 'x' holds 'about 1'"),
        ("x\ty\tz\tdx\tdy\tdz\n0\t0\t1,500\t0\t0\t1\n", "not clearly one number"),
        ("0,0,0,?,?,?\n0,0,0,0,0,1\n", "rays.csv:1: column 4 holds '?'"),
        ("x,y,z,dx,dy,dz\n0,0,12,5,0,0,1\n", "decimal marks"),
        ("x,y,z,dx,dy,dz\nns,mm,mm,-,-,-\n0,0,0,0,0,1\n", "column 'x' is in 'ns'"),
    ],
)
def test_a_bad_row_is_named_and_never_skipped(trace, text, message):
    assert message in trace(text, status=2).stderr


@pytest.fixture
def curve(lucerna, tmp_path):
    """Reads a table of two columns as a source's spectrum."""

    def run(text, status=0):
        (tmp_path / "curve.csv").write_text(text)
        source = '[[source]]\nkind = "point"\nspectrum.file = "curve.csv"'
        (tmp_path / "a.toml").write_text(f'geometry = "{GDML}"\n{source}\n')
        return lucerna("run", "a.toml", "--count", 1, "--out", "out", status=status)

    return run


@pytest.mark.parametrize("header", ["", "wavelength,value\n"])
@pytest.mark.parametrize(
    ("row", "separator"),
    [
        *[(row, ",") for row in ("4O0,0.2", "4O0,O.2", "400nm,0.2", "x400,0.2", "400,", ",0.2", "n/a,0.2", "#N/A,0.2")],
        *[("4O0,0.2", separator) for separator in ";\t "],
        ("400,O.2", " "),
        ("4O0,0.2\n# again\n41O,0.2", ","),
    ],
)
def test_a_damaged_first_row_is_not_taken_for_a_header(curve, header, row, separator):
    text = f"{header}{row}\n450,0.3\n500,0.1\n".replace(",", separator)
    line, said = 2 if header else 1, curve(text, status=2).stderr
    assert f"curve.csv:{line}: column" in said or f"curve.csv:{line + 1}: the line above" in said


@pytest.mark.parametrize("top", ["x0,I0", "2", "2024-05-02", "20 inch tube", "Points,2\nnm,value", "# 400,0.2"])
def test_a_title_may_hold_numbers(curve, tmp_path, top):
    curve(f"{top}\n450,0.3\n500,0.1\n")
    assert "wavelength = [450, 500], value = [0.3, 0.1]" in (tmp_path / "out" / "setup.toml").read_text()


@pytest.fixture
def lengths(lucerna, tmp_path):
    """Reads a table as an absorption length. Returns the setup that was saved, or the message."""

    def run(text, status=0):
        (tmp_path / "curve.csv").write_text(text, encoding="utf-8")
        options = ["--count", 1, "--set", "material.BGO.ABSLENGTH.file=curve.csv", "--out", "out"]
        done = lucerna("run", "example:crystal.gdml", *options, status=status)
        return done.stderr if status else (tmp_path / "out" / "setup.toml").read_text()

    return run


@pytest.mark.parametrize(
    "text",
    [
        "wavelength_nm,abslength_m\n300,1.5\n400,20\n",
        "wavelength (nm) length (m)\n300 1.5\n400 20\n",
        "wavelength length\n(nm) (m)\n300 1.5\n400 20\n",
        "wavelength,length (meters)\n300,1.5\n400,20\n",
        "wavelength,length [CM]\n300,150\n400,2000\n",
        "wavelength,length (\u03bcm)\n300,1.5e6\n400,2e7\n",
        "wavelength;length (m)\n300;1,500\n400;20,000\n",
    ],
)
def test_a_unit_counts_however_it_is_written(lengths, text):
    assert "wavelength = [300, 400], value = [1500, 20000]" in lengths(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wavelength (nm) absorption length (m)\n300 1.5\n400 20\n", "has the unit m, but not one heading"),
        ("wavelength,attenuation (1/m)\n300,1.5\n400,20\n", "Give the lengths"),
        ("300.5\t1,500\n400\t20\n", "curve.csv:1: column 2 holds '1,500', which is not clearly one number"),
        ("300,5;20\n400;1.500\n", "curve.csv:2: column 2 holds '1.500', which is not clearly one number"),
        ("300,1\n400,+-2\n", "curve.csv:2: column 2 holds '+-2'"),
        ("300,1\n400,2\0\0\0", "curve.csv:2: there is a NUL byte"),
        ("wavelength\n300\n400\n", "a row needs two or more"),
        pytest.param("a," * 100_000 + "\n" + "300,1\n" * 100_000, "remove the empty columns", id="mostly empty"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(lengths, text, message):
    assert message in lengths(text, status=2)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_table_in_another_encoding_is_refused_with_the_remedy(trace, encoding):
    assert "save it as UTF-8" in trace("x (\u00b5m),y,z,dx,dy,dz\n0,0,0,0,0,1\n", encoding, status=2).stderr


def test_a_setups_comments_may_hold_any_bytes_and_its_values_may_not(lucerna, tmp_path):
    (tmp_path / "a.toml").write_bytes(b'geometry = "example:crystal.gdml"  # Ren\xe9\n[[source]]\ncount = 5\n')
    lucerna("run", "a.toml", "--out", "a")
    (tmp_path / "b.toml").write_bytes(b'geometry = "example:crystal.gdml"\n[[source]]\nname = "Ren\xe9"\n')
    assert "b.toml:3: this line is in another encoding" in lucerna("run", "b.toml", "--out", "b", status=2).stderr


@pytest.mark.parametrize(
    ("key", "text", "read"),
    [
        ("material.Water.ABSLENGTH", "wavelength_nm,length_meters\n300,1.5\n600,12\n", "1500"),
        ("material.Water.ABSLENGTH", "lambda (um),Abs/Att length [cm]\n0.3,150\n0.6,1200\n", "1500"),
        ("material.Water.ABSLENGTH", "wavelength,attenuation (dB/km)\n300,100\n600,10\n", None),
        ("material.Water.ABSLENGTH", "wavelength,loss_db_km\n300,100\n600,10\n", None),
        ("material.Water.RINDEX", "wavelength,n (mm)\n300,1.4\n600,1.3\n", None),
        ("surface.cathode.EFFICIENCY", "wavelength,QE (%)\n300,25%\n600,50\n", "0.25, 0.5"),
        ("surface.cathode.EFFICIENCY", "wavelength,QE%\n300,25\n600,50\n", "0.25, 0.5"),
        ("surface.cathode.EFFICIENCY", "wavelength,QE\n300,25\n600,50\n", None),
    ],
)
def test_a_curves_unit_is_applied_once_or_refused(lucerna, tmp_path, key, text, read):
    (tmp_path / "curve.csv").write_text(text)
    done = lucerna("run", GDML, "--count", 1, "--set", f"{key}.file=curve.csv", "--out", "out", status=0 if read else 2)
    assert read in (tmp_path / "out" / "setup.toml").read_text() if read else "curve.csv" in done.stderr


def test_photons_are_not_taken_by_position_under_a_header_that_says_otherwise(lucerna, tmp_path):
    (tmp_path / "photons.txt").write_text("x y z kx ky kz ex ey ez t wavelength\n1 2 3 0 0 1 0 1 0 5 420\n")
    assert (
        "photons need the columns" in lucerna("run", GDML, "--photons", "photons.txt", "--out", "out", status=2).stderr
    )
