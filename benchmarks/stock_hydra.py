"""The usual sweep script: stock Hydra, its joblib launcher, and a Gymnasium loop in each job."""

from dataclasses import dataclass

import hydra
import numpy as np
from hydra.core.config_store import ConfigStore
from peers import gymnasium_loop


@dataclass
class Config:
    copy: int = 0
    seeds: int = 30


ConfigStore.instance().store("config", Config)


@hydra.main(config_name="config", version_base="1.3")
def main(config):
    np.save(f"returns_{config.copy}.npy", gymnasium_loop(config.seeds)[1])


if __name__ == "__main__":
    main()
