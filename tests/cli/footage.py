"""A fixed camera's video by formula: visitors, and all that should raise no alarm."""

import math
from dataclasses import dataclass

import numpy as np
from pictures import encoded
from PIL import Image, ImageDraw, ImageFilter


def garden(size, seed=0):
    """Sky, hedges and a lawn, with sharp edges and with grain of every size."""
    random = np.random.default_rng(seed)
    width, height = size
    picture = Image.new("RGB", size, (88, 124, 60))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 0, width, height // 5), (190, 208, 232))
    for _ in range(30):
        x, y = random.integers(width), random.integers(height // 8, height // 2)
        reach = random.integers(height // 40, height // 10)
        shade = tuple(random.integers((30, 50, 20), (130, 140, 90)).tolist())
        draw.ellipse((x - reach, y - reach, x + reach, y + reach), shade)
    values = np.asarray(picture, np.float32)
    for cell in (3, 10, 40):
        grain = random.normal(1, 0.07, (height // cell, width // cell)).astype("f")
        values = values * np.asarray(Image.fromarray(grain).resize(size))[..., None]
    return Image.fromarray(values.clip(0, 255).astype("u1"))


def pebbles(size):
    stones = np.random.default_rng(0).integers(20, 235, (size[1] // 5, size[0] // 5, 3), np.uint8)
    return Image.fromarray(stones).resize(size)


@dataclass
class Visit:
    """It goes from point to point of `route`, which are (seconds, x, y) of its centre."""

    photo: Image.Image
    side: int
    route: list

    def __post_init__(self):
        self.begins, self.ends = self.route[0][0], self.route[-1][0]
        self.photo = self.photo.convert("RGB").resize((self.side, self.side))
        outline = Image.new("L", self.photo.size)
        ImageDraw.Draw(outline).rounded_rectangle((2, 2, self.side - 3, self.side - 3), 30, 255)
        self.outline = outline.filter(ImageFilter.GaussianBlur(1.5))

    def centre(self, seconds):
        times, xs, ys = zip(*self.route, strict=True)
        return np.interp(seconds, times, xs), np.interp(seconds, times, ys)

    def draw(self, picture, seconds):
        if self.begins <= seconds <= self.ends:
            corner = tuple(round(at - self.side / 2) for at in self.centre(seconds))
            picture.paste(self.photo, corner, self.outline)

    def is_shown_by(self, event):
        left, top, width, height = event["box"]
        x, y = self.centre(event["seconds"])
        away = max(abs(left + width / 2 - x), abs(top + height / 2 - y))
        return self.begins - 0.2 <= event["seconds"] <= self.ends + 0.2 and away < self.side / 2


def branch(picture, seconds):
    """It hangs in from the top right, and swings by a twentieth of the height."""
    random = np.random.default_rng(1)
    draw = ImageDraw.Draw(picture)
    unit = picture.height / 100
    swing = 5 * math.sin(2 * math.pi * 0.6 * seconds)

    def place(along):
        return picture.width - (10 + 22 * along + swing * along**2) * unit, 36 * along * unit

    draw.line([place(step / 10) for step in range(11)], (50, 36, 24), round(1.2 * unit))
    for along in random.uniform(0.2, 1, 50):
        x, y = place(along) + random.normal(0, 3 * unit, 2)
        shade = tuple(random.integers((20, 60, 10), (70, 150, 50)).tolist())
        draw.ellipse((x - 1.8 * unit, y - unit, x + 1.8 * unit, y + unit), shade)


# Each takes a frame's values and the seconds since it set in.


def clouds(values, seconds):
    height, width = values.shape[:2]
    slant = (np.arange(width, dtype="f") + np.arange(height, dtype="f")[:, None] / 2) / width
    shade = np.sin(7 * slant - 0.9 * seconds).clip(-0.4, 0.4) / 0.8 + 0.5
    return values * (1 - 0.45 * min(seconds / 2, 1) * shade)[..., None]


def dusk(values, seconds):
    return values * np.float32([0.87, 0.88, 0.9]) ** min(seconds, 14)


def exposure_steps(values, seconds):
    gain, gamma = [(1.5, 1), (0.6, 1.2), (1.1, 0.7), (1, 1)][int(seconds / 3) % 4]
    return gain * 255 * (values / 255) ** gamma


def infrared(values, _seconds):
    """Leaves turn bright and the sky dark, and the lamp reaches only the middle."""
    height, width = values.shape[:2]
    across, down = (np.linspace(-1, 1, side, dtype="f") for side in (width, height))
    grey = (values @ np.float32([0.4, 1.3, -1.1]) + 20).clip(8, 255)
    return (grey / (1 + across**2 + down[:, None] ** 2))[..., None].repeat(3, 2)


def frames(background, seconds, visits=(), lights=(), windy_from=None, fps=10, noise=3):
    """JPEGs. `lights` are (begins, ends, one of the functions above)."""
    random = np.random.default_rng(0)
    width, height = background.size
    grain = random.standard_normal((height + 64, width + 64, 3), "f") * noise
    for now in np.arange(round(seconds * fps)) / fps:
        picture = background.copy()
        for visit in visits:
            visit.draw(picture, now)
        if windy_from is not None:
            branch(picture, max(now - windy_from, 0))
        values = np.asarray(picture, np.float32)
        for begins, ends, light in lights:
            if begins <= now < ends:
                values = light(values, float(now - begins))
        x, y = random.integers(64, size=2)
        values = values + grain[y : y + height, x : x + width]
        yield encoded(Image.fromarray(values.clip(0, 255).astype("u1")), quality=80)
