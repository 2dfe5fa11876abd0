import jax.numpy as jnp
import numpy as np
import pytest
import skimage.feature
from sklearn.cluster import KMeans

import talweg
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.problems.network import augmentations, descriptors, regularisers
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.model import Model
from talweg.problems.network.noise import CounterRng

SHAPE = (12, 12, 3)
IMAGES = DATASETS["shapes"].rows(64, 0.03, 0).inputs.reshape(-1, *SHAPE)


def rng(step=0):
    return CounterRng(jnp.uint32(1), jnp.array(step), 0)


def augmented(images, others, **strengths):
    """Each is of the first of two classes, and its partner of the second."""
    count = len(images)
    values = dict.fromkeys((each.name for each in regularisers.REGULARISERS), 0) | {"own_rows": count, "blank": 0}
    partners = jnp.array(others.reshape(count, -1)), jnp.tile(jnp.array([0.0, 1]), (count, 1))
    at = regularisers.Context(Model(432, (), 2, "tanh", "mse"), values | strengths, rng(), lambda _: partners, SHAPE)
    inputs, target = regularisers.augmented(jnp.array(images.reshape(count, -1)), 1 - partners[1], at)
    return np.reshape(inputs, images.shape), np.asarray(target)


def test_hog_is_scikit_images():
    theirs = [skimage.feature.hog(image, 9, (6, 6), (2, 2), "L2", channel_axis=2) for image in IMAGES]
    np.testing.assert_allclose(descriptors.hog(IMAGES), theirs, atol=1e-6)


def test_the_histogram_is_numpys():
    theirs = [np.histogramdd(image.reshape(-1, 3), 3, [(0, 1)] * 3)[0].ravel() / 144 for image in IMAGES]
    np.testing.assert_allclose(descriptors.histogram(IMAGES), theirs)


def test_visual_words_are_scikit_learns_clusters_of_training_patches():
    patches = descriptors.patches(IMAGES)
    points, words = patches[:40].reshape(-1, 9), descriptors.vocabulary(IMAGES, 40)
    theirs = KMeans(32, init=descriptors.first_words(points), n_init=1, max_iter=descriptors.ROUNDS, tol=0).fit(points)
    np.testing.assert_allclose(words, theirs.cluster_centers_, atol=1e-9)
    counts = [np.bincount(theirs.predict(own), minlength=32) / 100 for own in patches]
    np.testing.assert_allclose(descriptors.described("words", IMAGES, words), counts)


def test_fractional_pooling_is_pytorchs():
    torch = pytest.importorskip("torch")
    offsets = np.random.default_rng(0).random((2, 64), np.float32)
    samples = torch.tensor(offsets[::-1].T.copy())[:, None].repeat(1, 3, 1)
    given = torch.tensor(IMAGES).float().permute(0, 3, 1, 2)
    pooled = torch.nn.functional.fractional_max_pool2d(given, 2, 8, _random_samples=samples)
    theirs = torch.nn.functional.interpolate(pooled, 12).permute(0, 2, 3, 1)
    np.testing.assert_allclose(augmentations.pooled(jnp.array(IMAGES, jnp.float32), jnp.array(offsets)), theirs)


def test_cutmix_pastes_a_rectangle_and_mixes_labels_by_its_area():
    mixed, target = augmented(np.zeros((400, *SHAPE)), np.ones((400, *SHAPE)), cutmix=0.5)
    pasted = mixed[..., 0] > 0
    np.testing.assert_allclose(target[:, 1], mixed.mean(axis=(1, 2, 3)), atol=1e-6)
    np.testing.assert_allclose(target.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(pasted, pasted.any(axis=1)[:, None] & pasted.any(axis=2)[:, :, None])
    assert pasted.any(axis=(1, 2)).mean() == pytest.approx(0.5, abs=0.07)


def test_cutout_removes_the_expected_area():
    cut, target = augmented(ones := np.ones((400, *SHAPE)), ones, cutout=0.5)
    removed = (cut == 0).mean(axis=(1, 2, 3))
    # A side s, centred anywhere, keeps s − s²/4 within the image.
    assert (removed.max(), removed.mean()) == pytest.approx((0.25, (0.5 - 0.5**2 / 4) ** 2), abs=0.01)
    assert (target[:, 0] == 1).all()


def test_flips_and_jitter():
    flipped, _ = augmented(IMAGES, IMAGES, flip=0.5)
    same, mirrored = (np.abs(flipped - each).max(axis=(1, 2, 3)) < 1e-6 for each in (IMAGES, IMAGES[:, :, ::-1]))
    assert (same != mirrored).all()
    assert 20 < mirrored.sum() < 44
    before, after = IMAGES, np.asarray(augmentations.jittered(0.4, jnp.array(IMAGES) - 2, rng(), -2)) + 2
    grey = [each @ [0.2989, 0.587, 0.114] for each in (before, after)]
    brightness, contrast, saturation = 1 + 0.4 * (2 * np.asarray(rng().uniform(64, 3).T) - 1)
    np.testing.assert_allclose(grey[1].mean((1, 2)) / grey[0].mean((1, 2)), brightness, rtol=1e-3)
    np.testing.assert_allclose(grey[1].std((1, 2)) / grey[0].std((1, 2)), brightness * contrast, rtol=1e-3)
    chroma = [np.ptp(each, axis=3).mean((1, 2)) for each in (before, after)]
    np.testing.assert_allclose(chroma[1] / chroma[0], brightness * contrast * saturation, rtol=1e-3)


def test_the_gallery_and_predict_agree_with_the_test_accuracy_under_pooling():
    network = {"dataset": "colours", "size": 120, "hidden": []}
    scene = {"network": network, "steps": 3, "runs": [{"optimizer": "adam", "fractional_pooling": True, "lr": 0.002}]}
    (points, gallery), [run] = items(perform("predictions", scene, {})), talweg.run(scene).runs
    np.testing.assert_allclose((gallery["guess"] == points["target"]).mean(axis=1), run.test_accuracy, atol=1e-6)
    assert (run.predict(points["images"] / 255).argmax(axis=1) == gallery["guess"][-1]).mean() > 0.9


@pytest.mark.parametrize(
    ("network", "run"),
    [({"dataset": "moons", "features": "hog"}, {}), ({"dataset": "shapes", "features": "hog"}, {"flip": 1})],
)
def test_what_needs_pixels_is_refused(network, run):
    with pytest.raises(ValueError, match="this needs images"):
        talweg.load({"network": network, "runs": [{"optimizer": "adam", **run}]})
