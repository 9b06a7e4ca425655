import io
import itertools

import jax
import numpy as np
import pytest
from PIL import Image

from auie_jax import fingerprint
from auie_jax.baselines import clahe, fusion
from auie_jax.data import corpus, pairing, pipeline, splits, water
from auie_jax.data.augment import Augmentation, augment
from auie_jax.errors import UserError
from auie_jax.media import spreadsheets
from auie_jax.training.config import base
from auie_jax.training.run import load_teacher
from tests import helpers


def load(data):
    return corpus.load_corpus(data, load_teacher)


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def settings(root, sets="folders", **changes):
    data = base().data
    folders = {
        "folders.degraded": str(root / "degraded"),
        "folders.reference": str(root / "reference"),
    }
    data.update_from_flattened_dict({"sets": sets, "size": 32, **folders, **changes})
    return data


def test_pairs_by_stem_whatever_the_extension(tmp_path):
    touch(tmp_path, "a/1.JPG", "a/v1.2.png", "a/é.png", "a/._1.JPG", "a/Thumbs.db")
    touch(tmp_path, "b/1.png", "b/v1.2.jpeg", "b/e\u0301.TIF")
    pairs = pairing.from_folders(tmp_path / "a", tmp_path / "b")
    assert [pair.reference.name for pair in pairs] == ["1.png", "v1.2.jpeg", "e\u0301.TIF"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [("a/2.png", "2.png: not found"), ("b/3.png", "3.png: not found"), ("b/1.jpg", "could be")],
)
def test_unpaired_and_ambiguous_files_are_named(tmp_path, extra, message):
    touch(tmp_path, "a/1.png", "b/1.png", extra)
    with pytest.raises(UserError, match=message):
        pairing.from_folders(tmp_path / "a", tmp_path / "b")


def test_folders_in_a_name_only_break_ties():
    index = pairing.Index(["blue/1.png", "green/1.png", "haze/2.png"], "here")
    assert index.find_all(["C:\\u45\\green\\1.jpg", "2"]) == ["green/1.png", "haze/2.png"]
    with pytest.raises(UserError, match="also the match"):
        pairing.Index(["1.png"], "here").find_all(["blue/1.png", "green/1.png"], distinct=True)


def test_suid_by_scene_folders_or_csv(tmp_path):
    touch(tmp_path, "A/GTI_1.jpg", "A/x (1).jpg", "A/x (2).jpg", "B/ref.png", "B/y.png")
    by_folder = pairing.from_scenes(tmp_path)
    assert [(p.scene, p.reference.name) for p in by_folder] == [("A", "GTI_1.jpg")] * 2 + [
        ("B", "ref.png")
    ]
    rows = (
        "Degraded;Reference\nA\\x (1).jpg;A/GTI_1.jpg\nA/x (2).jpg;A/GTI_1.jpg\nB/y.png;B/ref.png"
    )
    (tmp_path / "pairs.csv").write_text(rows)
    assert [p[2:] for p in pairing.from_csv(tmp_path / "pairs.csv")] == [p[2:] for p in by_folder]
    touch(tmp_path, "C/z.png")
    with pytest.raises(UserError, match="C: 0 references"):
        pairing.from_scenes(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lists_and_tables_as_windows_saves_them(tmp_path, encoding):
    path = tmp_path / "list.txt"
    path.write_bytes('récif, 1.png\r\n\r\n "b.png" \r\n'.encode(encoding))
    assert spreadsheets.read_list(path) == ["récif, 1.png", "b.png"]
    for delimiter in ",;\t":
        text = "Dive 4,\r\n\r\nFile, Style \r\nrécif.png,blue\r\n,\r\n".replace(",", delimiter)
        path.write_bytes(text.encode(encoding))
        assert spreadsheets.read_table(path, ["file", "style"]) == [
            {"file": "récif.png", "style": "blue"}
        ]


@pytest.mark.parametrize("seed", range(5))
def test_splits_keep_scenes_whole_and_are_stable_as_a_set_grows(seed):
    scenes = [f"s{n}" for n in np.random.default_rng(seed).integers(300, size=600)]
    small, large = (
        splits.split(part, test_fraction=0.2, validation_fraction=0.1)
        for part in (scenes[:300], scenes)
    )
    assert sorted(i for part in large for i in part) == list(range(600))
    assert sum(len({scenes[i] for i in part}) for part in large) == len(set(scenes))
    assert all(set(a) <= set(b) for a, b in zip(small, large, strict=True))
    assert 60 < len(large.test) < 180


def test_water_takes_red_and_low_light_is_dark():
    grey, rng = np.full((8, 8, 3), 160, np.uint8), np.random.default_rng(0)
    seen = {
        name: water.submerge(grey, style, rng).mean((0, 1)) for name, style in water.STYLES.items()
    }
    assert all(colour.argmin() == 0 for colour in seen.values())
    assert seen["blue"].argmax() == 2 and seen["green"].argmax() == 1
    assert seen["low-light"].max() < 90


def test_synthetic_validation_scenes_are_unseen(tmp_path):
    names = load(settings(tmp_path, "synthetic", **{"synthetic.pairs": 18})).names["synthetic"]
    train, validation = ({n.split("/")[0] for n in names[part]} for part in ("train", "validation"))
    assert train and validation and not train & validation


def test_neither_test_images_nor_their_copies_train(tmp_path):
    helpers.write_pairs(tmp_path, 8)
    for folder, image in zip(("degraded", "reference"), helpers.pair(3, (96, 80)), strict=True):
        helpers.save(tmp_path / folder / "copy.jpg", image, quality=95)
    (tmp_path / "test.txt").write_text("3.jpg\n5\n")
    names = load(settings(tmp_path, **{"folders.test_list": str(tmp_path / "test.txt")})).names
    assert names["folders"]["test"] == ["3.png", "5.png"]
    assert not {"3.png", "5.png", "copy.jpg"} & set(names["folders"]["train"])


def test_bad_files_are_all_named_and_a_changed_folder_is_read_again(tmp_path):
    degraded, _ = helpers.write_pairs(tmp_path, 4)
    before = load(settings(tmp_path)).read(corpus.Item("folders", 0))
    helpers.save(degraded / "0.png", np.zeros((40, 48, 3), np.uint8))
    assert before[0].any() and not load(settings(tmp_path)).read(corpus.Item("folders", 0))[0].any()
    (degraded / "1.png").write_bytes(b"junk")
    helpers.save(degraded / "2.png", helpers.scene(size=(20, 20)))
    with pytest.raises(UserError, match=r"(?s)1\.png: it is damaged.*2\.png is 20x20"):
        load(settings(tmp_path))


@pytest.mark.parametrize(
    ("name", "layout"), [("uieb", "raw-890"), ("lsui", "GT"), ("suid", "SCENE")]
)
def test_a_missing_set_says_where_to_get_it(tmp_path, name, layout):
    with pytest.raises(UserError, match=f"Download .*https://.*{layout}"):
        load(settings(tmp_path, name))


def test_fused_references_are_the_fusion_of_the_recast_photos(tmp_path):
    photos, _ = helpers.write_pairs(tmp_path, 4)
    data = load(settings(tmp_path, "fused", **{"fused.path": str(photos)}))
    for degraded, reference in map(data.read, data.epoch):
        assert helpers.difference(fusion.enhance(degraded / np.float32(255)) * 255, reference) < 0.5


def test_fused_references_are_the_mean_of_their_teachers(tmp_path):
    photos, _ = helpers.write_pairs(tmp_path, 3)
    changes = {"path": str(photos), "teachers": "clahe,fusion,fusion", "casts": 2}
    data = load(settings(tmp_path, "fused", **{f"fused.{k}": v for k, v in changes.items()}))
    assert len(data.epoch) == 2 * len(data.fingerprints)
    for degraded, reference in map(data.read, data.epoch):
        unit = degraded / np.float32(255)
        mean = (clahe.enhance(unit) + 2 * fusion.enhance(unit)) / 3
        assert helpers.difference(mean * 255, reference) < 0.5


def test_held_out_pictures_neither_train_nor_validate(tmp_path):
    helpers.write_pairs(tmp_path, 10)
    shares = {"folders.test_fraction": 0.0, "folders.validation_fraction": 0.4}
    before = load(settings(tmp_path, **shares))
    gone = before.epoch[0], before.validation[0][0]
    for item in gone:
        helpers.save(tmp_path / f"kept-out/{item.number}.png", before.read(item)[0])
    after = load(settings(tmp_path, held_out=str(tmp_path / "kept-out"), **shares))
    assert (after.epoch, after.validation) == (before.epoch[1:], [before.validation[0][1:]])


def test_batches_cover_each_epoch_and_depend_only_on_the_step():
    def read(item):
        return np.full((2, 1, 1, 3), item.number, np.uint8)

    data = corpus.Corpus(read, [corpus.Item("x", n) for n in range(10)], {}, {}, None, "")

    def numbers(steps, **shard):
        return np.array(
            [b[:, 0, 0, 0, 0] for b in pipeline.batches(data, steps, batch_size=4, seed=1, **shard)]
        )

    whole = numbers(range(5))
    first, second = whole.reshape(2, 10).tolist()
    assert sorted(first) == sorted(second) == list(range(10)) and first != second
    np.testing.assert_array_equal(numbers(range(2, 5)), whole[2:])
    np.testing.assert_array_equal(
        np.hstack([numbers(range(5), host=h, hosts=2) for h in (0, 1)]), whole
    )


def test_augmentation_keeps_a_pair_aligned():
    image = helpers.scene(size=(32, 32))
    run = jax.jit(augment, static_argnums=2)
    for seed in range(5):
        degraded, reference = run(
            jax.random.key(seed), np.stack([image, 255 - image]), Augmentation(16, 0.5, True)
        )
        np.testing.assert_allclose(degraded + reference, 1, atol=1e-6)
    pair = np.stack([image, 255 - image])
    marked = [run(jax.random.key(n), pair, Augmentation(32, 1.0, False, 1.0)) for n in range(5)]
    assert 0 < np.mean([(a == b).all(-1).mean() for a, b in marked]) < 0.04
    unchanged, _ = run(jax.random.key(0), np.stack([image, image]), Augmentation(32, 1.0, False))
    np.testing.assert_allclose(unchanged, image / 255, atol=1e-6)


def test_fingerprints_survive_resizing_and_tell_pictures_apart():
    originals = [helpers.scene(seed, (320, 240)) for seed in range(6)]
    known = fingerprint.stack(map(fingerprint.of, originals[:3]))
    for index, image in enumerate(originals):
        file = io.BytesIO()
        Image.fromarray(image).resize((256, 256)).save(file, "JPEG", quality=85)
        assert fingerprint.is_among(fingerprint.of(np.asarray(Image.open(file))), known) == (
            index < 3
        )


def test_a_stem_in_an_unrelated_folder_is_no_match():
    index = pairing.Index(["dive2/001.jpg", "002.jpg"], "here")
    assert index.find_all(["001", "all/dive2/001.png", "dive1/002.jpg"])[::2] == [
        "dive2/001.jpg",
        "002.jpg",
    ]
    with pytest.raises(UserError, match=r"dive2/001\.jpg is in another folder"):
        index.find_all(["dive1/001.jpg"])


def test_euvp_and_ufo120_load_with_their_own_test_splits(tmp_path):
    layouts = {
        "euvp": [
            ("Paired/underwater_dark/trainA", "Paired/underwater_dark/trainB"),
            ("Paired/underwater_scenes/trainA", "Paired/underwater_scenes/trainB"),
            ("test_samples/Inp", "test_samples/GTr"),
        ],
        "ufo120": [("train_val/lrd", "train_val/hr"), ("TEST/lrd", "TEST/hr")],
    }
    data, rng = base().data, np.random.default_rng(0)
    data.update(sets="euvp,ufo120", size=16, cache_dir=str(tmp_path / "cache"))
    for name, parts in layouts.items():
        data[name].update(path=str(tmp_path / name), validation_fraction=0.0)
        for (degraded, reference), index in itertools.product(parts, range(2)):
            image, scale = rng.integers(0, 256, (24, 32, 3), np.uint8), 1 + (name == "ufo120")
            helpers.save(tmp_path / name / degraded / f"{index}.jpg", image)
            larger = image.repeat(scale, 0).repeat(scale, 1)
            helpers.save(tmp_path / name / reference / f"{index}.jpg", larger)
    names = corpus.load_corpus(data, None).names
    assert names["euvp"]["test"] == ["test_samples/Inp/0.jpg", "test_samples/Inp/1.jpg"]
    assert len(names["euvp"]["train"]) == 4
    assert names["ufo120"]["train"] == ["train_val/lrd/0.jpg", "train_val/lrd/1.jpg"]


def test_a_copy_of_a_test_image_does_not_validate(tmp_path):
    helpers.write_pairs(tmp_path, 10)
    (listed := tmp_path / "test.txt").write_text("0\n")
    shares = {"folders.test_list": str(listed), "folders.validation_fraction": 0.4}
    before = load(settings(tmp_path, **shares))
    name = before.names["folders"]["validation"][0]
    for folder, image in zip(("degraded", "reference"), helpers.pair(0, (96, 80)), strict=True):
        helpers.save(tmp_path / folder / name, image)
    assert load(settings(tmp_path, **shares)).validation == [before.validation[0][1:]]
