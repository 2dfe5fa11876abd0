import asyncio
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import talweg
from driver import ink
from picture_readers import ORANGE, SCENE, mismatch, mp4_frames, picture, png_pixels


def test_the_command_saves_what_the_page_draws(page, tmp_path):
    file = tmp_path / "그림.PNG"
    options = ["--size", "800x600", "--step", "25", "--title", "Two runs", "--no-panels", "--text-scale", "1.2"]
    subprocess.run([sys.executable, "-m", "talweg", "export", json.dumps(SCENE), "-o", file, *options], check=True)
    drawn = picture(page, "png", size=(800, 600), step=25, title="Two runs", panels=False, textScale=1.2)
    assert mismatch(png_pixels(file.read_bytes()), png_pixels(drawn)) < 4


def test_python_saves_video_from_inside_an_event_loop_as_a_notebook_has(tmp_path):
    shares = []

    async def cell():
        return talweg.save_picture(SCENE, tmp_path / "race.mp4", size=(640, 360), seconds=0.5, progress=shares.append)

    # Playwright's own loop may hold this thread already.
    with ThreadPoolExecutor() as pool:
        file = pool.submit(asyncio.run, cell()).result()
    frames = mp4_frames(file.read_bytes())
    assert (len(frames), frames[0].shape) == (15 + 30, (360, 640, 3))
    assert len(ink(frames[-1], ORANGE)) > len(ink(frames[0], ORANGE))
    assert shares == pytest.approx([index / 15 for index in range(16)])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("a.jpg", {}, r"must end in one of: \.png"),
        ("a.png", {"size": (10, 500)}, "size"),
        ("a.png", {"size": (4000, 200)}, "at most 4 times"),
        ("a.mp4", {"size": (641, 360)}, "even"),
        ("a.gif", {"size": (4000, 3000)}, "at most 2,073,600 pixels"),
        ("a.png", {"step": 61}, "only 60 steps"),
        ("a.png", {"theme": "drak"}, "dark"),
        ("a.mp4", {"seconds": float("nan")}, "seconds"),
    ],
)
def test_a_bad_setting_is_named_and_an_old_file_kept(tmp_path, name, settings, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        talweg.save_picture(SCENE, tmp_path / name, **settings)
    assert (tmp_path / name).read_text() == "old"


def test_a_missing_folder_is_found_before_any_drawing(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        talweg.save_picture(SCENE, tmp_path / "absent" / "a.png")


def test_a_missing_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(OSError, match="pip install playwright"):
        talweg.save_picture(SCENE, tmp_path / "a.png")


def test_a_missing_browser_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(OSError, match="playwright install chromium"):
        talweg.save_picture(SCENE, tmp_path / "a.png")


def test_a_letter_that_no_font_has_is_named_and_not_drawn_as_a_box(tmp_path):
    rare = "\U0003134a"
    with pytest.raises(OSError, match=f"no font for '{rare}'"):
        talweg.save_picture(SCENE, tmp_path / "a.png", title=f"Éta η Ж {rare}")
