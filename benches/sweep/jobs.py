"""What the sweep times, and the call with which a peer does the same. Searches are cut to a few iterations."""

MODULES = {
    "ebi": "ebi",
    "gum": "pyagrum",
    "pd": "pandas",
    "peers": "benches.peers",
    "pl": "polars",
    "pm4py": "pm4py",
    "r4pm": "r4pm",
}

# Written once for each shape, after log.parquet and model.pnml.
FILES = {
    "log.csv": "log",
    "log.xes": "log",
    "log.xes.gz": "log",
    "model.bpmn": "net",
    "front.json": "MoDProM(iterations=2).fit(log)",
    "network.json": "BayesianNetwork.fit(log)",
    "network.bif": "network",
    "network.net": "network",
    "network.bifxml": "network",
    "chain.json": "chain",
    "predictor.json": "OutcomePredictor.fit(log, 'accept')",
}

# Making these is not timed.
INPUTS = {
    "log": "read_log('log.parquet')",
    "net": "read_model('model.pnml')",
    "result": "check(log, net)",
    "front": "read_front('front.json')",
    "best": "front.best()",
    "network": "read_network('network.json')",
    "rows": "network.sample(10_000).drop('accept', 'reject')",
    "chain": "MarkovChain.fit(log)",
    "predictor": "read_predictor('predictor.json')",
    "paper": "MoDProM(objectives='paper', iterations=10)",
    "table": "pd.read_parquet('log.parquet').astype({'case': str})",
    "frame": "pm4py.format_dataframe(table.copy(), 'case', 'activity', 'timestamp')",
    "lazy": "pl.from_pandas(frame).lazy()",
    "pm_net": "pm4py.read_pnml('model.pnml')",
    "r4_frame": "r4pm.df.import_xes('log.xes')[0]",
    "r4_log": "r4pm.import_item('EventLog', 'log.xes')",
    "r4_variants": "r4pm.bindings.log_to_activity_projection(r4_log)",
    "r4_net": "r4pm.petri_net.import_pnml('model.pnml')",
    "language": "peers.stochastic_language(log)",
    "gum_net": "peers.in_pyagrum(network)",
}

EXPRESSIONS: dict[str, dict[str, str]] = {
    "read_log('log.parquet')": {
        "pm4py": "pm4py.format_dataframe(pd.read_parquet('log.parquet'), 'case', 'activity', 'timestamp')"
    },
    "read_log('log.csv')": {"pm4py": "pm4py.format_dataframe(pd.read_csv('log.csv'), 'case', 'activity', 'timestamp')"},
    "read_log('log.csv', stream=True)": {},
    "read_log('log.xes')": {"r4pm": "r4pm.df.import_xes('log.xes')"},
    "read_log('log.xes.gz')": {"r4pm": "r4pm.df.import_xes('log.xes.gz')"},
    "read_log(table)": {"pm4py": "pm4py.format_dataframe(table, 'case', 'activity', 'timestamp')"},
    "log.save('out.parquet')": {},
    "log.save('out.csv')": {"pandas": "table.to_csv('out.csv')"},
    "log.save('out.xes')": {"r4pm": "r4pm.df.export_xes(r4_frame, 'out.xes')"},
    "log.save('out.xes.gz')": {"r4pm": "r4pm.df.export_xes(r4_frame, 'out.xes.gz')"},
    "log.events, log.cases, log._repr_html_()": {},
    "log.variants()": {"r4pm": "r4pm.bindings.get_variants(r4_variants)"},
    "log.activity_statistics()": {"pm4py": "pm4py.get_event_attribute_values(lazy, 'concept:name')"},
    "log.case_durations()": {"pm4py": "pm4py.get_all_case_durations(lazy)"},
    "log.rework()": {"pm4py": "pm4py.get_rework_cases_per_activity(lazy)"},
    "log.final_activities()": {},
    "log.directly_follows()": {"r4pm": "r4pm.bindings.discover_dfg(r4_log)"},
    "log.bottlenecks()": {"pm4py": "pm4py.discover_performance_dfg(lazy)"},
    "log.filter(top_variants=5).events": {"pm4py": "pm4py.filter_variants_top_k(lazy, 5).collect()"},
    "log.filter(without_activities='step 0.1', follows=('open', 'accept'), coverage=0.9).events": {},
    "log.filter(since='2024-01-01', attributes={'amount': [1, 2, 3]}).events": {},
    "[part.events for part in log.split()]": {"pm4py": "pm4py.split_train_test(frame)"},
    "example_log(len(log))": {},
    "to_pm4py(log), from_pm4py(to_pm4py(net))": {},
    "read_model('model.pnml')": {"r4pm": "r4pm.petri_net.import_pnml('model.pnml')"},
    "read_model('model.bpmn')": {"pm4py": "pm4py.convert_to_petri_net(pm4py.read_bpmn('model.bpmn'))"},
    "net.save('out.pnml')": {"r4pm": "r4pm.petri_net.export_pnml(r4_net, 'out.pnml')"},
    "net.render('.dot')": {},
    "net.render('.bpmn')": {},
    "net.render('.svg')": {"pm4py and Graphviz": "peers.picture(pm_net, 'svg')"},
    "net.render('.png')": {"pm4py and Graphviz": "peers.picture(pm_net, 'png')"},
    "net.render('.pdf')": {"pm4py and Graphviz": "peers.picture(pm_net, 'pdf')"},
    "soundness(net)": {"pm4py": "pm4py.check_soundness(*pm_net)"},
    "simulate(net, 10_000)": {"pm4py": "pm4py.play_out(*pm_net, parameters={'noTraces': 10_000})"},
    "similar_names(log, net)": {},
    "check(log, net).fitness": {"r4pm": "r4pm.bindings.align_variants(r4_net, r4_variants, peers.UNIT_COSTS)"},
    "check(log, net, method='search').fitness": {},
    "check(log, net, running=True).fitness": {},
    "result.precision": {},
    "result.prefix_precision": {"pm4py": "pm4py.precision_token_based_replay(frame, *pm_net)"},
    "result.generalization, result.simplicity": {"pm4py": "pm4py.generalization_tbr(frame, *pm_net)"},
    "result.cases, result.variants, result.deviations, result.activities, result._repr_html_()": {},
    "token_replay(log, net).cases": {"pm4py": "pm4py.conformance_diagnostics_token_based_replay(frame, *pm_net)"},
    "InductiveMiner(0.2).fit(log)": {"Ebi": "ebi.discover_non_stochastic_inductive_miner_infrequent(language, '1/5')"},
    "HeuristicsMiner().fit(log)": {"pm4py": "pm4py.discover_petri_net_heuristics(frame)"},
    "GeneticMiner(population=10, iterations=2).fit(log)": {
        "pm4py": "pm4py.discover_petri_net_genetic(frame, population_size=10, generations=2)"
    },
    "RivalMiner('alpha').fit(log)": {},
    "MoDProM(iterations=2).fit(log)": {},
    "NSGA2(iterations=2).fit(log)": {},
    "paper.fit(log)": {},
    "paper_scores(log, [('open', 'accept')])": {},
    "front.best(), front.shortlist(), front.to_polars(), front.render()": {},
    "read_front('front.json')": {},
    "front.score(log)": {},
    "front.plot('out.png'), front.plot_history('out.png')": {},
    "front._repr_html_()": {},
    "best.render('.svg'), best.matrix.render('.svg')": {},
    "best.render('.bpmn')": {},
    "compare(log, {'true': net, 'front': front}, miners=['inductive'])": {},
    "tune(log, paper, replicates=1).summary()": {},
    "repeat(log, {'paper': paper}, runs=4).summary()": {},
    "grey_relational_grades(log.cases.select(pl.row_index(), n=1))": {},
    "BayesianNetwork.fit(log)": {},
    "BayesianNetwork.fit(log, attributes='amount', duration=True)": {},
    "BayesianNetwork.fit(log, open_cases=log.filter(not_containing=['accept', 'reject']))": {},
    "network.probability('accept', {'step 0.1': True})": {
        "pyAgrum": "peers.posteriors(gum.VariableElimination(gum_net), {'step 0.1': 1}, ['accept'])"
    },
    "network.marginals({'step 0.1': True})": {
        "pyAgrum": "peers.posteriors(gum.LazyPropagation(gum_net), {'step 0.1': 1}, gum_net.names())"
    },
    "network.most_probable()": {"pyAgrum": "gum.LazyPropagation(gum_net).mpe()"},
    "network.joint(['accept', 'step 0.1']), network.influences('accept')": {},
    "network.marginals(rows)": {},
    "network.sample(10_000)": {"pyAgrum": "gum.BNDatabaseGenerator(gum_net).drawSamples(10_000)"},
    "network.log_likelihood(log), network.refit(log)": {},
    "network.validate(log)": {},
    "network.render('.svg')": {},
    "network.save('out.bif')": {"pyAgrum": "gum.saveBN(gum_net, 'out.bif', allowModificationWhenSaving=True)"},
    "network.render('.net'), network.render('.xmlbif')": {},
    "read_network('network.bif')": {"pyAgrum": "gum.loadBN('network.bif')"},
    "read_network('network.net')": {"pyAgrum": "gum.loadBN('network.net')"},
    "read_network('network.bifxml')": {"pyAgrum": "gum.loadBN('network.bifxml')"},
    "read_network('network.json'), read_chain('chain.json'), read_predictor('predictor.json')": {},
    "network.save_cases(log, 'out.dat'), read_cases('out.dat')": {},
    "MarkovChain.fit(log)": {},
    "chain.distribution(50), chain.reach('accept'), chain.remaining_time(), chain.most_probable()": {},
    "chain.render('.svg')": {},
    "OutcomePredictor.fit(log, 'accept')": {},
    "predictor.predict(log), predictor.explain(log)": {},
    "predictor.evaluate(log)": {},
    "predictor.backtest(log)": {},
    "report(log, 'out.html', front=front, model=net, outcome=predictor)": {},
}

COMMANDS = """
procmine info log.csv
procmine convert log.csv --out out.parquet
procmine discover log.csv --iterations 2 --out results
procmine discover log.csv --miner inductive
procmine check log.csv model.pnml --all-measures
procmine query log.csv accept
procmine query network.bif accept
procmine predict log.csv --outcome accept
procmine report log.csv --front front.json --out out.html
procmine compare log.csv model.pnml --front front.json --miner inductive
procmine tune log.csv --objectives paper --iterations 10 --replicates 2
procmine repeat log.csv --objectives paper --iterations 10 --runs 4
""".strip().splitlines()
