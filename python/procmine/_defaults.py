"""The defaults and names that both the library and `--help` state. It imports nothing, so help is instant."""

MAX_STATES = 1_000_000
MAX_MEMORY = 1024

POPULATION = 100
ITERATIONS = 100
PATIENCE = 10
CR1 = 0.2
CR2 = 0.5

RIVAL_SECONDS = 60

SEARCHES = {"modprom": "MoDProM", "nsga2": "NSGA2"}
MINER_CLASSES = SEARCHES | {"inductive": "InductiveMiner", "heuristics": "HeuristicsMiner", "genetic": "GeneticMiner"}

RIVALS = {"alpha": "pm4py", "alpha+": "pm4py", "alpha+++": "r4pm", "ilp": "pm4py", "split": "pm4py"}
"""The package that supplies each of the other tools' miners."""
