"""How a case is measured, written against the protocols of driver/interface.py, so that it runs without a JVM.

Choosing a plan is pure. plans.py has the three ways of measuring. transition.py maps a plan and an observation to the
next plan, with first_plan.py and pilot_findings.py for the first, and sharing.py for whether the sides can run at once.

sampler.py does what the plan says, retries what failed, and tells the transition what it saw. pilot.py runs the pilot,
and fork_pair.py one pair, on a schedule: lockstep.py or unfrozen.py. The pilot's inspection.py finds what varies
from call to call, which decides whether a case needs a control. claims.py says
how much of the machine a step takes.

A new schedule for a pair is a type in plans.py, a module that fork_pair.py calls for it, and a rule that chooses it in
first_plan.py or transition.py. stored_plans.py must store and load it, and profiled_plans.py adapt it to a profiler.
Its name and its reason are stored (model/plan.py), and worded in text/reports/. The verdicts take a pair to be one fork
of each side. Which case is measured next is for measure/scheduler.py to say.
"""
