#include "study/audit/audit.hpp"

#include "study/audit/search.hpp"

namespace lucerna {

Audit audit(const Scene& scene, Progress& progress, double effort) {
    auditing::Survey survey(scene);
    review_file(survey);
    auditing::Contacts contacts;
    std::string coverage = search_geometry(survey, contacts, progress, effort);
    review_boundaries(survey, contacts);
    review_attachments(survey, contacts);
    return {survey.take_findings(), std::move(coverage)};
}

}  // namespace lucerna
