"""tta-edit at its default settings. Each row has its own process, so none warms another's caches."""

from tta_edit.adversary.network import ADAPTERS
from tta_edit.adversary.storage import WEIGHTS_FILE, find_folder, read_tensors
from tta_edit.edits.mutation import Mutation
from tta_edit.mutator import Mutator
from tta_edit.runtime.devices import fast_dtype, pick_device

from .editor import Editor, Settings

# A Mutation builds its text on first use, so the timed work asks for it.
Result = list[tuple[Mutation, str]]


class EditMany(Editor):
    packages = ("tta-edit", "torch", "transformers", "spacy")
    workers = 1

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.mutator = Mutator.from_pretrained(settings.adversary, device="cpu")
        weights = read_tensors(find_folder(settings.adversary) / WEIGHTS_FILE)
        self.parameters = {
            role: sum(weight.numel() for name, weight in weights.items() if f".{adapter}." in name)
            for role, adapter in ADAPTERS.items()
        }
        self.note = (
            f"The encoder runs in {fast_dtype(pick_device('cpu'))}. Words changed counts swaps alone; "
            "the time also covers inserts, distractors and reorders."
        )

    def edit(self, texts: list[str], share: float) -> list[Result]:
        mutations = self.mutator.edit_many(texts, seed=self.settings.seed, workers=self.workers)
        return [[(m, m.text)] for m in mutations]

    def reworded(self, result: Result) -> str:
        mutation, _ = result[0]
        return mutation.with_edits(edit for edit in mutation.edits if edit.kind == "swap").text


class OneWorker(EditMany):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.note = ""


class TwoWorkers(EditMany):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.note = "It warms up as one worker. Forking and ending its workers are timed, in every round."

    def edit(self, texts: list[str], share: float) -> list[Result]:
        results = super().edit(texts, share)
        self.workers = 2
        return results


class OneVariant(EditMany):
    count = 1

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.note = ""

    def edit(self, texts: list[str], share: float) -> list[Result]:
        seed = self.settings.seed
        return [[(m, m.text) for m in self.mutator.variants(text, self.count, seed=seed)] for text in texts]


class TenVariants(OneVariant):
    count = 10
