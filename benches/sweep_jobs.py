"""What the sweep times. Searches are cut to a few iterations."""

# Making these is not timed. `saved(file, expression)` writes a file once, and gives its name.
INPUTS = {
    "log": "read_log('log.parquet')",
    "net": "read_model('model.pnml')",
    "result": "check(log, net)",
    "front": "read_front(saved('front.json', 'MoDProM(iterations=2).fit(log)'))",
    "best": "front.best()",
    "network": "read_network(saved('network.json', 'BayesianNetwork.fit(log)'))",
    "rows": "network.sample(10_000).drop('accept', 'reject')",
    "chain": "MarkovChain.fit(log)",
    "predictor": "read_predictor(saved('predictor.json', 'OutcomePredictor.fit(log, \"accept\")'))",
    "paper": "MoDProM(objectives='paper', iterations=10)",
    "csv": "saved('log.csv', 'log')",
    "xes": "saved('log.xes', 'log')",
    "xes_gz": "saved('log.xes.gz', 'log')",
    "bpmn": "saved('model.bpmn', 'net')",
    "front_file": "saved('front.json', 'front')",
    "bif": "saved('network.bif', 'network')",
    "hugin": "saved('network.net', 'network')",
    "xmlbif": "saved('network.xmlbif', 'network')",
}

EXPRESSIONS = """
read_log('log.parquet')
read_log(csv)
read_log(csv, stream=True)
read_log(xes)
read_log(xes_gz)
log.save('out.parquet')
log.save('out.csv')
log.save('out.xes')
log.save('out.xes.gz')
log.events, log.cases, log.variants(), log._repr_html_()
log.activity_statistics(), log.case_durations(), log.rework(), log.final_activities()
log.directly_follows(), log.bottlenecks()
log.filter(without_activities='step 0.1', follows=('open', 'accept'), coverage=0.9).events
log.filter(since='2024-01-01', attributes={'amount': [1, 2, 3]}).events, log.split()
example_log(len(log))
read_model('model.pnml'), read_model(bpmn)
net.render('.pnml'), net.render('.dot')
net.render('.bpmn')
net.render('.svg')
net.render('.png')
soundness(net)
simulate(net, len(log), noise=0.1)
check(log, net).precision
check(log, net, method='search').fitness
check(log, net, running=True).fitness
result.cases, result.variants, result.deviations, result.activities, result._repr_html_()
result.prefix_precision, result.generalization, result.simplicity
token_replay(log, net).cases
InductiveMiner(0.2).fit(log)
HeuristicsMiner().fit(log)
GeneticMiner(population=20, iterations=2).fit(log)
MoDProM(iterations=2).fit(log)
NSGA2(iterations=2).fit(log)
paper.fit(log)
paper_scores(log, [('open', 'accept')])
front.best(), front.shortlist(), front.to_polars(), front.render()
read_front(front_file)
front.score(log)
front.plot('out.png'), front.plot_history('out.png')
front._repr_html_()
best.render('.svg')
best.render('.bpmn')
compare(log, {'true': net, 'front': front}, miners=['inductive'])
tune(log, paper, replicates=1).summary()
repeat(log, {'paper': paper}, runs=4).summary()
BayesianNetwork.fit(log)
BayesianNetwork.fit(log, attributes='amount', duration=True, open_cases=log.filter(not_containing=['accept', 'reject']))
network.probability('accept', {'step 0.1': True}), network.marginals(), network.most_probable()
network.joint(['accept', 'step 0.1']), network.influences('accept')
network.marginals(rows)
network.sample(len(log)), network.log_likelihood(log), network.refit(log)
network.validate(log)
network.render('.svg')
network.render('.bif'), network.render('.net'), network.render('.xmlbif')
read_network(bif)
read_network(hugin)
read_network(xmlbif)
network.save_cases(log, 'out.dat'), read_cases('out.dat')
MarkovChain.fit(log)
chain.distribution(50), chain.reach('accept'), chain.remaining_time(), chain.most_probable()
chain.render('.svg')
OutcomePredictor.fit(log, 'accept')
predictor.predict(log), predictor.explain(log)
predictor.evaluate(log)
predictor.backtest(log)
report(log, 'out.html', front=front, model=net, outcome=predictor)
""".strip().splitlines()

COMMANDS = """
procmine --help
procmine discover --help
procmine info {csv}
procmine convert {csv} --out out.parquet
procmine discover {csv} --iterations 2 --out results
procmine discover {csv} --miner inductive
procmine check {csv} model.pnml --all-measures
procmine query {csv} accept
procmine query {bif} accept
procmine predict {csv} --outcome accept
procmine report {csv} --front {front_file} --out out.html
procmine compare {csv} model.pnml --front {front_file} --miner inductive
procmine tune {csv} --objectives paper --iterations 10 --replicates 2
procmine repeat {csv} --objectives paper --iterations 10 --runs 4
""".strip().splitlines()
