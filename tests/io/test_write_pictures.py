"""The drawing, as arrays, pictures and videos, and the page as text. .ci/browser runs the page."""

import html
import re

import av
import numpy as np
import pytest
from PIL import Image
from staged import filmed, tracked, walker

import fastpose
from fastpose import Poses, io
from fastpose.drawing.canvas import paint, strokes
from fastpose.drawing.style import person_colour


def area(picture, person):
    """How many pixels have this person's colour."""
    return int((np.abs(picture - person_colour(person)).max(axis=-1) < 30).sum())


@pytest.fixture
def frames():
    people = {0: filmed(walker(0.2) - [1, 0, 0]), 1: filmed(walker(0.2, seed=1) + np.array([1, 0, 0]))}
    return list(tracked(people, [0, 0.04, 0.08, 0.2, 0.24, 0.28], absent={0: [0], 1: [0, 1, 2, 4, 5]}))


@pytest.fixture
def on_footage(tmp_path, frames):
    """The frames, from photos of an odd size whose grey tells their number."""
    (tmp_path / "photos").mkdir()
    for poses in frames:
        Image.new("L", (641, 481), 40 * poses.frame).save(tmp_path / "photos" / f"{poses.frame}.png")
        poses.source = tmp_path / "photos"
    return frames


@pytest.mark.kernel
def test_strokes_match_their_distance_field(rng):
    y, x = np.mgrid[:30, :40] + 0.5
    for start, end, radius in zip(*rng.uniform(-10, 50, (2, 30, 2)), rng.uniform(0.3, 9, 30), strict=True):
        picture = np.full((30, 40, 3), 50, np.uint8)
        paint(picture, strokes(start, end, radius, (250, 0, 150), 0.8))
        offset, along = np.stack([x, y], axis=-1) - start, end - start
        nearest = np.clip(offset @ along / (along @ along), 0, 1)[..., None] * along
        cover = np.clip(radius + 0.5 - np.linalg.norm(offset - nearest, axis=-1), 0, 1)
        np.testing.assert_allclose(picture, 50 + 0.8 * cover[..., None] * (200, -50, 100), atol=0.6)


def test_skeletons_lie_on_their_joints_beside_a_3d_view(frames):
    frame = np.full((480, 640, 3), 90, np.uint8)
    picture = fastpose.draw(frames[3], frame)
    assert picture.shape == (480, 640 + 480, 3) and (frame == 90).all() and (picture[:20, :640] == 90).all()
    for person in (0, 1):
        x, y = frames[3].pixels[person, [1, 2]].mean(axis=0).round().astype(int)
        assert area(picture[y : y + 1, x : x + 1], person) == 1
        assert area(picture[:, 640:], person) > 100


def test_nobody_and_wild_numbers_are_drawn_safely(frames):
    assert area(fastpose.draw(frames[0], height=100), 0) == 0
    poses = frames[3]
    poses.data[0], poses.pixels[1, :3], poses.sigma[1] = np.nan, [[np.nan], [1e30], [-1e9]], np.nan
    picture = fastpose.draw(poses)
    assert area(picture, 0) == 0 and area(picture, 1) > 100
    with pytest.raises(ValueError, match="only on a frame"):
        fastpose.draw(Poses(poses.data))


@pytest.mark.parametrize("extension", [".png", ".jpg"])
def test_a_picture_shows_the_frame_with_the_most_people(tmp_path, on_footage, extension):
    picture = np.asarray(Image.open(io.write(tmp_path / f"a{extension}", on_footage)[0]))
    assert picture[5, 5, 0] == pytest.approx(120, abs=2) and area(picture, 1) > 50


@pytest.mark.parametrize("extension", [".mp4", ".gif"])
def test_a_video_keeps_each_frame_and_its_time(tmp_path, on_footage, extension):
    with av.open(io.write(tmp_path / f"a{extension}", on_footage)[0]) as video:
        times, pictures = zip(*((f.time, f.to_ndarray(format="rgb24")) for f in video.decode()), strict=True)
    np.testing.assert_allclose(times, [poses.time for poses in on_footage], atol=1e-4)
    np.testing.assert_allclose([picture[5, 5, 0] for picture in pictures], 40 * np.arange(6), atol=8)
    assert [area(picture, 1) > 10 for picture in pictures] == [False, False, False, True, False, False]


def test_a_live_frame_or_none_serves_as_the_ground(tmp_path, frames):
    assert np.asarray(Image.open(io.write(tmp_path / "a.png", frames)[0]))[5, 5].max() < 50
    frames[3].source = np.full((480, 640, 3), 200, np.uint8)
    assert np.asarray(Image.open(io.write(tmp_path / "a.png", frames)[0]))[5, 5].min() == 200


def test_the_page_names_no_other_file_and_keeps_its_title_as_text(tmp_path, frames):
    page = io.write(tmp_path / "<script>=1+1&.html", frames)[0].read_text()
    assert page.count("&lt;script&gt;=1+1&amp;") == 2 and "<script>=" not in page
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(", page)
    assert re.findall(r'data-person="(\d)" data-tick="(\d)"', page) == [("0", "1"), ("1", "5")]


def test_a_notebook_gets_a_page_of_bounded_size(frames):
    one = frames[3][0]
    assert 'data-person="0"' in html.unescape(one._repr_html_())
    assert "data-person=" not in frames[0]._repr_html_()
    assert "data-person=" not in Poses(np.zeros((0, 2, one.data.size), np.float32))._repr_html_()
    many = Poses(np.broadcast_to(one.data, (50, 400, 2, one.data.size)))._repr_html_()
    assert "the first 1000 frames" in many and len(many) < 600_000
