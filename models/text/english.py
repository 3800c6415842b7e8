"""English stop words: grammar and small talk only.

The usual lists also drop words such as "back", "call", "top", "bill" and "system", which tell tickets apart.
"""

STOP_WORDS = """
a an the this that these those some any each every either neither no none all both few many much more most less least
other others another such same own several enough lot lots one ones two
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
it its itself they them their theirs themselves someone somebody something anyone anybody anything everyone everybody
everything nobody nothing who whom whose which what whatever whoever when whenever where wherever why how
am is are was were be been being have has had having do does did doing done will would shall should can cannot could
may might must ought
ain aren couldn didn doesn don hadn hasn haven isn mustn needn shouldn wasn weren wouldn ll re ve
im ive dont doesnt didnt cant wont isnt thats youre
about above across after against along among around as at before behind below beside besides between beyond by despite
down during except for from in inside into near of off on onto out over per since than through throughout till to
toward towards under until up upon via vs with within without
and but or nor so yet if unless because although though while whereas whether however therefore thus hence otherwise
not also too very just only even still already again ever never always often sometimes now then there here else
almost quite rather really actually perhaps maybe probably instead anyway indeed somehow somewhere anywhere
get gets getting got gotten go goes going gone went make makes making made let lets say says said seem seems seemed
like well yes yeah ok okay oh etc eg ie please thanks thank hi hello hey dear regards sincerely
""".split()  # noqa: SIM905

# Stop words that end a phrase, as in "top up" and "log in".
PARTICLES = frozenset({"up", "down", "in", "out", "off"})
