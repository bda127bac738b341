"""How a case is measured, written against the protocols of driver/interface.py, so that it runs without a JVM.

Deciding is pure. plans.py has the three ways of measuring. transition.py maps a plan and an observation to the next
plan, with first_plan.py and pilot_findings.py for the first, and sharing.py for whether the sides can run at once.

Measuring decides nothing. sampler.py does what the plan says, and reports to the transition what it saw. pilot.py runs
the pilot, and fork_pair.py one pair, on a schedule: lockstep.py or unfrozen.py.

A new schedule is a type in plans.py, a module that fork_pair.py calls for it, and a rule that chooses it in
first_plan.py or transition.py. Its name and its reason are stored (model/plan.py), and worded in text/reports/.
"""
