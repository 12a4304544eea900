"""The models that a request is put to."""

from assistant.worker.claude.runtime import ClaudeCode
from assistant.worker.folder import RunFolder
from assistant.worker.models.api import ApiModel
from assistant.worker.models.chain import ModelChain
from assistant.worker.money.purse import Purse
from assistant.worker.run import Run


class Lineup(ModelChain):
    def __init__(self, run: Run, folder: RunFolder) -> None:
        super().__init__(
            ClaudeCode(run, folder, model)
            if model.provider == "claude-code"
            else ApiModel(model, run.keys, Purse(run))
            for model in run.settings.main_models
        )
