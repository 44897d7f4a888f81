from memvault.app.following import Projection
from memvault.protocol.projections import ProjectionState, ProjectionStatus

PROJECTION = Projection(
    lambda vault: ProjectionStatus(name="hindsight", state=ProjectionState.OFF), lambda vault: None
)
